"""Pure logic: no host imports and no I/O."""
