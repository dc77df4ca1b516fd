"""The guards that look at what a call does."""
