"""Tell plain text that is an answer from plain text that may be none yet."""
