"""What happens when a guard accepts a reply, asks the model again or stops the turn."""
