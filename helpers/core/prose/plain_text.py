"""Plain text is the answer only if it is closed, and not about the writer's own next step or format."""

from ..verdict import Fault
from . import next_step, open_end


def unfinished(text: str) -> Fault | None:
    """The question to ask about the text; None for an answer."""
    text = text.strip()
    if open_end.in_fence(text):
        return Fault.BROKE_OFF
    if _promises_more(text) or next_step.is_possible(text):
        return Fault.ANNOUNCED
    return Fault.BROKE_OFF if open_end.in_last_line(text) else None


def _promises_more(text: str) -> bool:
    """A colon or a heading, in any language."""
    return text.rstrip("*_").endswith((":", "：")) or text.rpartition("\n")[2].startswith(("## ", "### ", "#### "))
