"""The guards that end loops."""
