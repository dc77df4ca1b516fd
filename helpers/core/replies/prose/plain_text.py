"""Plain text is the answer only if it is closed, and not about the writer's own next step or format."""

from ...verdict import Fault
from . import closing, english, next_step, open_end, own_format


def unfinished(text: str) -> Fault | None:
    """Returns the way in which the text seems unfinished, or None if it is an answer."""
    text = text.strip()
    if open_end.in_fence(text):
        return Fault.BROKE_OFF
    if _promises_more(text) or _is_about_the_writer(closing.of(text)):
        return Fault.ANNOUNCED
    return Fault.BROKE_OFF if open_end.in_last_line(text) else None


def surely_announces(text: str) -> bool:
    """Tells whether the text surely announces a step.

    A short sentence in another language is not enough, since it may be an answer.
    """
    is_known = _promises_more(text.strip()) or english.is_english(" ".join(closing.of(text.strip()).sentences))
    return is_known and unfinished(text) == Fault.ANNOUNCED


def _promises_more(text: str) -> bool:
    """Tells whether the text ends in a colon or a heading, which promises more in any language."""
    return text.rstrip("*_").endswith((":", "：")) or text.rpartition("\n")[2].startswith(("## ", "### ", "#### "))


def _is_about_the_writer(ending: closing.Closing) -> bool:
    if not ending.sentences:
        return False
    if not english.is_english(" ".join(ending.sentences)) and next_step.may_be_in_other_language(ending):
        return True
    return next_step.is_open(ending) or own_format.is_only_topic(ending)
