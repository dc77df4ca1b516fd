"""Finds the call in the text of a reply."""
