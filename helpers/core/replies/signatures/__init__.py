"""What tools take."""
