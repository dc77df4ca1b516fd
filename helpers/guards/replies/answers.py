"""Complete an answer with what the user must see beside it: its earlier parts, and marks of doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.loops import stale_text
from ...core.replies import narration, partial
from ...core.replies.prose import closing, open_end, plain_text
from ...core.replies.reading import words_around
from ...core.verdict import Answer, Call, Cause, Detail, Fault, Refusal
from ...core.work import stock
from ...core.work.journal import Fate
from ..outcomes import JudgedReply
from ..turn import Turn
from . import retrying

_BLOCK = re.compile(r"(?:```|~~~).*+\n((?s:.*?))(?:```|~~~|\Z)")
_OPENING = stock.answer_call("").to_json().removesuffix('"}}')


@dataclass
class Announced:
    text: str = ""
    """The step's answer, if it only announces a step although the model was asked for the call."""


def has_looped(turn: Turn) -> bool:
    """Tells whether an answer to this message has been held back for repeating itself."""
    return any(
        each.fate == Fate.BLOCKED or (each.refusal and each.refusal.cause == Cause.DEGENERATE)
        for each in turn.journal.steps_of(turn.author)
        if each.action.tool == stock.RESPONSE and (each.refusal or each.why)
    )


def as_next_part(turn: Turn, judged: JudgedReply) -> JudgedReply:
    """Judges a reply that follows the start of an answer as the next part of that."""
    verdict, reply, parts = judged.verdict, judged.reply, retrying.parts_before(turn, judged)
    if parts and isinstance(verdict, Refusal) and verdict.fault == Fault.CALL_TAIL:
        # The model has gone on inside its call to `response`, and closed it.
        return replace(judged, verdict=Answer(partial.answer(_OPENING + reply.text, turn.tools) or reply.text))
    is_cut = isinstance(verdict, Answer) and reply.cut_off and not reply.is_filtered
    if parts and is_cut and retrying.goes_on(turn, parts, reply.text):
        return replace(judged, verdict=Refusal(Cause.UNFINISHED, detail=Detail(Fault.BROKE_OFF, {})))
    return judged


def completed(turn: Turn, judged: JudgedReply, verdict: Call | Answer) -> Call | Answer:
    given, retry = verdict.text if isinstance(verdict, Answer) else stock.answer_of(verdict), retrying.current(turn)
    if not isinstance(given, str):
        return verdict
    is_cut_off = isinstance(verdict, Answer) and verdict.is_cut_off
    text = _without_loop(turn, given) if is_cut_off or has_looped(turn) else given
    if retry and isinstance(verdict, Answer) and not is_cut_off:
        text = _marked_if_announcement(turn, retry, text)
    if parts := retrying.parts_before(turn, judged):
        text = in_order(turn, parts, text)
    elif retry and _would_be_lost(turn, retry, given):
        text = f"{open_end.with_fence_closed(_without_loop(turn, retry.judged.raw.strip()))}\n\n{text}"
    if is_cut_off:
        return Answer(marked_incomplete(turn, text))
    if text == given:
        return verdict
    return Answer(text) if isinstance(verdict, Answer) else replace(verdict, args={"text": text})


def in_order(turn: Turn, parts: Sequence[str], last: str) -> str:
    """Returns the parts of an answer as they came, with a mark between them. They are never joined."""
    shown = [open_end.with_fence_closed(_without_loop(turn, each).rstrip()) for each in partial.unrepeated(parts, last)]
    return f"\n\n{turn.agent.prompt('between_parts')}\n\n".join([*shown, last])


def marked_incomplete(turn: Turn, answer: str) -> str:
    """Puts the mark first, because a reader or a superior agent may act on the answer before reaching its end."""
    return f"{turn.agent.prompt('incomplete')}\n\n{open_end.with_fence_closed(answer)}"


def so_far(turn: Turn, retry: retrying.Retry) -> str:
    """Returns what the model has sent of an answer, for a turn that is stopped. "" if it has sent none."""
    *parts, last = retry.parts or [retry.judged.raw if retry.refusal.cause == Cause.UNFINISHED else ""]
    return last and marked_incomplete(turn, in_order(turn, parts, _without_loop(turn, last)))


def _without_loop(turn: Turn, text: str) -> str:
    *parts, last = stale_text.without_repetition(text)
    mark = turn.agent.prompt("rest_repeats")
    return "\n\n".join(filter(None, [*(f"{open_end.with_fence_closed(each)}\n\n{mark}" for each in parts), last]))


def _marked_if_announcement(turn: Turn, retry: retrying.Retry, text: str) -> str:
    if retry.refusal.cause != Cause.UNFINISHED or plain_text.unfinished(text) != Fault.ANNOUNCED:
        return text
    turn.for_step(Announced).text = text if plain_text.surely_announces(text) else ""
    return f"{text}\n\n{turn.agent.prompt('only_announced')}"


def _would_be_lost(turn: Turn, retry: retrying.Retry, answer: str) -> bool:
    """Tells whether the reply that we asked about holds more than the answer. A few words were only an announcement."""
    refusal, raw = retry.refusal, retry.judged.raw
    if refusal.cause not in (Cause.UNFINISHED, Cause.INTENT) or (refusal.call and refusal.call.name == stock.RESPONSE):
        return False
    earlier = (words_around(raw, turn.tools) if refusal.call else raw).strip()
    if refusal.call and len(earlier) <= closing.SHORT and narration.ends_in_call(raw, turn.tools):
        return False
    squeezed = "".join(answer.split())
    if blocks := _BLOCK.findall(earlier):
        return not closing.FENCE.search(answer) and any("".join(block.split()) not in squeezed for block in blocks)
    return (len(closing.of(earlier).sentences) > 1 or "\n" in earlier) and len(answer) < len(earlier)
