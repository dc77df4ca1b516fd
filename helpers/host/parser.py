"""What the host makes of a reply on its own."""

from typing import Any

from helpers import extract_tools

from ..core.verdict import Answer, Call, Cause, Refusal, Verdict


def parse(text: str) -> Any:
    """Older hosts have only the lenient parser."""
    return getattr(extract_tools, "extract_tool_request", extract_tools.json_parse_dirty)(text)


def verdict(text: str) -> Verdict:
    """An answer is a reply that ends the turn without reaching `process_tools`."""
    try:
        return Call(*extract_tools.normalize_tool_request(parse(text)))
    except ValueError:
        # Older hosts warn of every reply that is no call.
        warns = getattr(extract_tools, "is_misformatted_tool_request", bool)
        return Refusal(Cause.UNREADABLE) if warns(text) else Answer(text) if text else Refusal(Cause.EMPTY)
