"""Loops: of calls, in an argument, and in the stream."""
