"""The two executors, and the only code that touches history, the page, the request and the ledger."""
