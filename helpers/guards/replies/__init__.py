"""The guards of a request and its reply."""
