"""Have the model go on with a reply that was cut off, outside history."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from ...core import masking, partial
from ...core.calls import stock
from ...core.ladder import Reply, is_cut_off
from ...core.parsing import strict
from ...core.prose import rest_of_answer
from ...core.reading import pieces
from ...core.setup import Flaw
from ...core.verdict import Answer, Call, Cause, Refusal, Verdict
from ..decisions import Accept, AskAgain, Continue, Judged, Piece
from ..turn import Turn
from . import refusal, setup_check

_TINY_PIECES = 3

Ask = Callable[[Piece], Awaitable[str | None]]


def is_wanted(text: str, verdict: Verdict) -> bool:
    """In whole JSON the cut is inside a string of arguments, as in a native call that the host has wrapped."""
    return is_cut_off(verdict) and bool(text.strip()) and strict.parsed(text) is None


def go_on(turn: Turn, judged: Judged) -> Continue | None:
    text = judged.reply.text
    # A model that could not go on last time is not asked to again.
    has_failed = turn.last_refusal is not None and turn.last_refusal.cause == Cause.CUT_OFF
    if has_failed or not is_wanted(text, judged.verdict):
        return None

    async def complete(ask: Ask) -> Accept | AskAgain:
        start = replace(judged, reply=replace(judged.reply, text=text.lstrip(), cut_off=False))
        found = await _in_pieces(turn, start, ask)
        return refusal.decide(turn, judged if found is start else found)

    return Continue(complete, refusal.decide(turn, judged))


async def _in_pieces(turn: Turn, judged: Judged, ask: Ask) -> Judged:
    limit, flaw = turn.settings.continue_cut_off, setup_check.suspected(turn)
    if flaw == Flaw.OUTPUT_LIMIT:
        limit = min(limit, _TINY_PIECES)
    elif flaw == Flaw.REASONING or (flaw == Flaw.STOP_SEQUENCE and turn.agent.chat_model.setup.cutting_stops):
        # Each piece would end as this one did.
        limit = 0
    by_prefill = limit > 1 and turn.agent.chat_model.may_take_prefill
    # A model that is told to go on may skip text or close a value early. In a call, that would be written or run.
    is_answer = partial.tool(judged.reply.text, turn.tools) == stock.RESPONSE
    for number in range(2, limit + 1):
        # The model is shown its text as history would show it. It cannot go on inside a secret that it does not see.
        shown, found = turn.chat.masked(judged.reply.text), None
        anchor = pieces.anchor(shown)
        if anchor is None or masking.ends_in_fragment(shown) or turn.exhausted:
            break
        if by_prefill and (head := pieces.prefill(shown)):
            found = await _join(turn, judged, ask, Piece(number, shown, head))
        if not found and is_answer and not turn.exhausted:
            by_prefill, note = False, turn.agent.prompt("continue", anchor=anchor, tool=stock.RESPONSE)
            found = await _join(turn, judged, ask, Piece(number, shown, shown, note))
        judged = found or judged
        if not found or not is_cut_off(found.verdict):
            break
    return judged


async def _join(turn: Turn, judged: Judged, ask: Ask, piece: Piece) -> Judged | None:
    """The reply with the piece, or the piece as a fresh reply. None if it is neither."""
    if (written := await ask(piece)) is None:
        return replace(judged, verdict=Refusal(Cause.DEGENERATE))
    reply, joined = judged.reply, piece.join(written)
    text = reply.text + joined[len(piece.shown) :] if joined else written
    longer = replace(reply, text=text, cuts=(*reply.cuts, reply.text))
    verdict = await asyncio.to_thread(turn.ladder.read, longer)
    is_call = isinstance(verdict, Call) or (isinstance(verdict, Refusal) and verdict.call)
    if joined or is_call:
        return Judged(longer, verdict)
    if not (begun := partial.answer(reply.text, turn.tools)):
        return None
    if not isinstance(plain := await asyncio.to_thread(turn.ladder.read, Reply(written)), Answer):
        return None
    both = rest_of_answer.after(begun, plain.text)
    return Judged(longer, Answer(f"{turn.agent.prompt('maybe_incomplete')}\n\n{both}") if both else plain)
