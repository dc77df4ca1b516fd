"""From a value that has been read to a call that fits its tool."""
