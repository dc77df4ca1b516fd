"""The adapter: the only code that knows Agent Zero's names, payloads and private keys."""
