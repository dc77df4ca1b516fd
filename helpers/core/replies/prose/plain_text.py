"""Plain text is the answer only if it is closed, and not about the writer's own next step or format."""

from ...verdict import Fault
from . import closing, english, leftovers, next_step, open_end, own_format


def unfinished(text: str) -> Fault | None:
    """Returns the way in which the text seems unfinished, or None if it is an answer."""
    text = text.strip()
    if open_end.in_fence(text):
        return Fault.BROKE_OFF
    if _promises_more(text) or _promises_to_run_its_code(text) or _is_about_the_writer(text):
        return Fault.ANNOUNCED
    return Fault.BROKE_OFF if open_end.in_last_line(text) else None


def surely_announces(text: str) -> bool:
    """Tells whether the text surely announces a step.

    A short sentence in another language is not enough, since it may be an answer.
    """
    is_known = _promises_more(text.strip()) or english.is_english(" ".join(closing.of(text.strip()).sentences))
    return is_known and unfinished(text) == Fault.ANNOUNCED


def is_surely_no_answer(text: str) -> Fault | None:
    """Judges the text of a `response`. That call is valid, so only a short text in the writer's own voice counts."""
    text = text.strip()
    if leftovers.is_debris(text):
        return Fault.DEBRIS
    if len(text) > closing.SHORT:
        return None
    ending = closing.of(text)
    is_step = bool(ending.sentences) and english.OWN_STEP.search(ending.sentences[-1]) and next_step.is_open(ending)
    return Fault.ANNOUNCED if is_step or _promises_to_run_its_code(text) else None


def _promises_to_run_its_code(text: str) -> bool:
    """Tells whether the writer says that it will do something, shows one block of code, and reports no result."""
    parts = closing.FENCE.split(text)
    if len(parts) != 5 or len(parts[0]) + len(parts[4]) > closing.SHORT:
        return False
    lead, rest = parts[0].strip().replace("’", "'"), parts[4].strip()
    hands_over = "?" in rest or any(each.search(f"{lead} {rest}") for each in (english.ASKS, english.NOT_NOW))
    return bool(english.WILL_ACT.search(lead)) and not hands_over and not english.REPORTS.search(rest)


def _promises_more(text: str) -> bool:
    """Tells whether the text ends in a colon or a heading, which promises more in any language."""
    return text.rstrip("*_").endswith((":", "：")) or text.rpartition("\n")[2].startswith(("## ", "### ", "#### "))


def _is_about_the_writer(text: str) -> bool:
    ending, prose = closing.of(text), " ".join(closing.FENCE.split(text[-closing.SHORT :])[::4])
    if not ending.sentences:
        return False
    is_english = english.is_english(" ".join(ending.sentences)) or english.is_english(prose)
    if not is_english and next_step.may_be_in_other_language(ending):
        return True
    return next_step.is_open(ending) or own_format.is_only_topic(ending)
