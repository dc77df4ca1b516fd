"""Runs a host in a scratch copy, in a process of its own, against a scripted model on loopback."""
