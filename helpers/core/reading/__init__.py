"""From the text of a reply to the call that it holds."""
