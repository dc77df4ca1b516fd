"""What the host makes of a reply on its own."""

from typing import Any

from helpers import extract_tools

from ..core.verdict import Answer, Call, Cause, Refusal, Verdict


def parse(text: str) -> Any:
    """Returns what the host's own parser makes of the text. Older hosts have only the lenient parser."""
    return getattr(extract_tools, "extract_tool_request", extract_tools.json_parse_dirty)(text)


def verdict(text: str) -> Verdict:
    """Returns what the host would do with the reply on its own, as a verdict.

    An `Answer` is a reply that ends the turn without reaching `process_tools`.
    """
    try:
        return Call(*extract_tools.normalize_tool_request(parse(text)))
    except ValueError:
        # Older hosts warn of every reply that is no call.
        warns = getattr(extract_tools, "is_misformatted_tool_request", bool)
        if warns(text):
            return Refusal(Cause.UNREADABLE)
        return Answer(text) if text else Refusal(Cause.EMPTY)
