"""What the plugin keeps: the ledger, incidents and its own health."""
