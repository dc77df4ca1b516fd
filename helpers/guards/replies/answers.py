"""What the user must be told with an answer: text that we asked about, and that it is no more than it is."""

import re
from dataclasses import dataclass, replace

from ...core.calls import stock
from ...core.prose import closing, open_end, plain_text, rest_of_answer
from ...core.reading.reply import words_around
from ...core.verdict import Answer, Call, Cause, Fault
from .. import recap
from ..turn import Turn

_BLOCK = re.compile(r"(?:```|~~~).*+\n((?s:.*?))(?:```|~~~|\Z)")


@dataclass
class Announced:
    text: str = ""
    """The step's answer, if it only announces a step although the model was asked for the call."""


def completed(turn: Turn, verdict: Call | Answer) -> Call | Answer:
    text = given = verdict.text if isinstance(verdict, Answer) else stock.answer_of(verdict)
    if not isinstance(text, str):
        return verdict
    retry = turn.pending.retry
    asked, begun = (retry.asked, retry.partial_answer) if retry else (None, "")
    is_plain, refusal = isinstance(verdict, Answer), asked and asked.refusal
    if isinstance(verdict, Answer) and verdict.is_cut_off:
        return Answer(recap.incomplete(turn, rest_of_answer.after(begun, text) or max(text, begun, key=len)))
    if is_plain and refusal and refusal.cause == Cause.UNFINISHED and plain_text.unfinished(text) == Fault.ANNOUNCED:
        text += f"\n\n{turn.agent.prompt('only_announced')}"
        turn.for_step(Announced).text = given if plain_text.surely_announces(given) else ""
    # A call to `response` is a whole by its form, unless it opens in the middle of a sentence.
    may_be_rest = retry is not None and retry.answer_broke_off and (is_plain or rest_of_answer.opens_midway(given))
    if may_be_rest and (both := rest_of_answer.after(begun, text)):
        text = f"{turn.agent.prompt('maybe_incomplete')}\n\n{both}"
    elif asked and refusal and refusal.cause in (Cause.UNFINISHED, Cause.INTENT):
        was_answer = refusal.call is not None and refusal.call.name == stock.RESPONSE
        earlier = words_around(asked.judged.raw, turn.tools) if refusal.call else asked.judged.raw
        if not was_answer and _would_be_lost(earlier, given):
            text = f"{open_end.with_fence_closed(asked.judged.raw.strip())}\n\n{text}"
    if text == given:
        return verdict
    return Answer(text) if isinstance(verdict, Answer) else replace(verdict, args={"text": text})


def _would_be_lost(earlier: str, answer: str) -> bool:
    """A lone sentence was only an announcement, and a longer answer has taken the place of the rest."""
    squeezed = "".join(answer.split())
    if blocks := _BLOCK.findall(earlier):
        return not closing.FENCE.search(answer) and any("".join(block.split()) not in squeezed for block in blocks)
    is_more = len(closing.of(earlier.strip()).sentences) > 1 or "\n" in earlier.strip()
    return is_more and len(answer) < len(earlier.strip())
