"""The exceptions with which the host steers its loop."""

from helpers.errors import HandledException, InterventionException

__all__ = ["CONTROL_FLOW", "HandledException", "Retry", "describe", "is_content_filter"]

CONTROL_FLOW = (HandledException, InterventionException)
"""The exceptions that only steer the host's loop. They are never faults."""


class Retry(InterventionException):
    """Makes the host drop the iteration silently and ask the model again, even if our hooks are gone."""

    # A reload of our modules makes a new class, so a Retry is recognised by this attribute and not by isinstance.
    is_misformat_guards = True


def is_content_filter(error: object) -> bool:
    """Tells whether the error says that the provider's content filter has ended the request."""
    return any(kind.__name__ == "ContentPolicyViolationError" for kind in type(error).__mro__)


def describe(error: BaseException) -> str:
    """Returns the error's name and the first line of its text.

    The name is not added if the text has it: LiteLLM's errors begin with their own name, some of them twice.
    """
    name, text = type(error).__name__, str(error).strip().partition("\n")[0]
    return text if name in text else f"{name}: {text}"
