"""What the host makes of a reply on its own."""

from typing import Any

from helpers import extract_tools

from ..core.verdict import Answer, Call, Cause, Refusal, Verdict
from . import internals


def parse(text: str) -> Any:
    """Returns what the host's own parser makes of the text. Older hosts have only the lenient parser."""
    return getattr(extract_tools, "extract_tool_request", extract_tools.json_parse_dirty)(text)


def reading(text: str) -> Any:
    """Returns the call that the host would find in the text, after any repair of its own."""
    return parse(internals.as_doctored(text))


def verdict(text: str, asks_again: bool) -> Verdict:
    """Returns what the host would do with the reply on its own, as a verdict.

    An `Answer` is a reply that ends the turn without reaching `process_tools`. With `asks_again`, none does.
    """
    try:
        return Call(*extract_tools.normalize_tool_request(reading(text)))
    except ValueError:
        # Older hosts warn of every reply that is no call.
        warns = getattr(extract_tools, "is_misformatted_tool_request", bool)
        if warns(text):
            return Refusal(Cause.UNREADABLE)
        if not text:
            return Refusal(Cause.EMPTY)
        return Refusal(Cause.PLAIN_TEXT) if asks_again else Answer(text)
