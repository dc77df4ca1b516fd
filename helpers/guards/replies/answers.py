"""What the user must be told with an answer: text that we asked about, and that it is no more than it is."""

import re
from dataclasses import replace

from ...core.calls import stock
from ...core.prose import closing, open_end, plain_text
from ...core.reading.reply import words_around
from ...core.verdict import Answer, Call, Cause, Fault
from .. import recap
from ..turn import Turn

_BLOCK = re.compile(r"(?:```|~~~).*+\n((?s:.*?))(?:```|~~~|\Z)")


def completed(turn: Turn, verdict: Call | Answer) -> Call | Answer:
    text = given = verdict.text if isinstance(verdict, Answer) else stock.answer_of(verdict)
    if not isinstance(text, str):
        return verdict
    asked = turn.pending.retry.asked if turn.pending.retry else None
    is_plain, refusal = isinstance(verdict, Answer), asked and asked.refusal
    if isinstance(verdict, Answer) and verdict.is_cut_off:
        return Answer(recap.incomplete(turn, text))
    if is_plain and refusal and refusal.cause == Cause.UNFINISHED and plain_text.unfinished(text) == Fault.ANNOUNCED:
        text += f"\n\n{turn.agent.prompt('only_announced')}"
    if asked and refusal and refusal.cause in (Cause.UNFINISHED, Cause.INTENT):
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
