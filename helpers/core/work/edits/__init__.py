"""The text that an edit would leave in a file, and the checks on it."""
