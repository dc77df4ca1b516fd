"""The layers that a reply passes, from the stream to its dispatch."""
