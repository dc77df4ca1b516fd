"""The exceptions with which the host steers its loop."""

from helpers.errors import HandledException, InterventionException

__all__ = ["CONTROL_FLOW", "HandledException", "Retry", "describe"]

CONTROL_FLOW = (HandledException, InterventionException)
"""They are never faults."""


class Retry(InterventionException):
    """Makes the host drop the iteration silently and ask the model again, even if our hooks are gone."""

    # The class itself is another one after a reload of our modules.
    is_misformat_guards = True


def describe(error: BaseException) -> str:
    """LiteLLM's errors begin with their own name, some of them twice."""
    name, text = type(error).__name__, str(error).strip().partition("\n")[0]
    return text if name in text else f"{name}: {text}"
