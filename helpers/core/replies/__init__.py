"""From the text of a reply to a verdict. `helpers/review.py` takes these steps in their order."""
