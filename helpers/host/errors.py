"""The exceptions with which the host steers its loop."""

from helpers.errors import HandledException, InterventionException

CONTROL_FLOW = (HandledException, InterventionException)
"""They are never faults."""


class Retry(InterventionException):
    """Makes the host drop the iteration silently and ask the model again, even if our hooks are gone."""
