"""Turns a parsed value into a call that fits its tool."""
