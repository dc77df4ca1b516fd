"""The layers that end loops."""
