"""Complete an answer with what the user must see beside it: text that we asked about, and marks of doubt."""

import re
from dataclasses import dataclass, replace

from ...core.replies.prose import closing, open_end, plain_text, rest_of_answer
from ...core.replies.reading import words_around
from ...core.verdict import Answer, Call, Cause, Fault
from ...core.work import stock
from ..turn import Turn
from . import retrying

_BLOCK = re.compile(r"(?:```|~~~).*+\n((?s:.*?))(?:```|~~~|\Z)")


@dataclass
class Announced:
    text: str = ""
    """The step's answer, if it only announces a step although the model was asked for the call."""


def completed(turn: Turn, verdict: Call | Answer) -> Call | Answer:
    given, retry = verdict.text if isinstance(verdict, Answer) else stock.answer_of(verdict), retrying.current(turn)
    if not isinstance(given, str):
        return verdict
    if isinstance(verdict, Answer) and verdict.is_cut_off:
        begun = retry.partial_answer if retry else ""
        return Answer(marked_incomplete(turn, rest_of_answer.after(begun, given) or max(given, begun, key=len)))
    if not retry or (text := _after_retry(turn, retry, given, isinstance(verdict, Answer))) == given:
        return verdict
    return Answer(text) if isinstance(verdict, Answer) else replace(verdict, args={"text": text})


def marked_incomplete(turn: Turn, answer: str) -> str:
    """Puts the mark first, because a reader or a superior agent may act on the answer before reaching its end."""
    return f"{turn.agent.prompt('incomplete')}\n\n{open_end.with_fence_closed(answer)}"


def joined_and_marked(turn: Turn, begun: str, more: str) -> str | None:
    """Returns both pieces under the mark that the answer may be incomplete, or None if `more` starts over."""
    mark = f"{turn.agent.prompt('maybe_incomplete')}\n\n"
    # The second piece has the mark already if it came in two pieces itself.
    both = rest_of_answer.after(begun, more.removeprefix(mark))
    return mark + both if both else None


def _after_retry(turn: Turn, retry: retrying.Retry, given: str, is_plain: bool) -> str:
    text, refusal, raw = given, retry.refusal, retry.judged.raw
    if is_plain and refusal.cause == Cause.UNFINISHED and plain_text.unfinished(given) == Fault.ANNOUNCED:
        text += f"\n\n{turn.agent.prompt('only_announced')}"
        turn.for_step(Announced).text = given if plain_text.surely_announces(given) else ""
    # A call to `response` is whole by its form, unless it opens in the middle of a sentence.
    may_be_rest = retry.answer_broke_off and (is_plain or rest_of_answer.opens_midway(given))
    if may_be_rest and (both := joined_and_marked(turn, retry.partial_answer, text)):
        return both
    was_answer = refusal.call is not None and refusal.call.name == stock.RESPONSE
    if refusal.cause not in (Cause.UNFINISHED, Cause.INTENT) or was_answer:
        return text
    earlier = words_around(raw, turn.tools) if refusal.call else raw
    return f"{open_end.with_fence_closed(raw.strip())}\n\n{text}" if _would_be_lost(earlier, given) else text


def _would_be_lost(earlier: str, answer: str) -> bool:
    """Tells whether the earlier text holds more than the answer. A lone sentence was only an announcement."""
    squeezed = "".join(answer.split())
    if blocks := _BLOCK.findall(earlier):
        return not closing.FENCE.search(answer) and any("".join(block.split()) not in squeezed for block in blocks)
    is_more = len(closing.of(earlier.strip()).sentences) > 1 or "\n" in earlier.strip()
    return is_more and len(answer) < len(earlier.strip())
