"""JSON, strict and loose. It knows nothing of dialects."""
