"""The policy, one file for each layer. The files in extensions/ only call it."""
