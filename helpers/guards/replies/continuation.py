"""Have the model go on with a reply that was cut off. History keeps only the joined reply."""

import asyncio
import time
from dataclasses import replace

from ...core.replies import masking, partial, pieces
from ...core.replies.json import strict
from ...core.replies.pieces import Piece
from ...core.replies.setup import SetupFault
from ...core.reviewer import Reply, is_cut_off
from ...core.verdict import Answer, Call, Cause, Fault, Refusal, Verdict
from ...core.work import stock
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.page import ShownNotice
from ...host.rest_request import RestRequest
from ...store.entries import EventKind
from ..loops import budget
from ..outcomes import Event, JudgedReply
from ..turn import Turn
from . import answers, retrying, setup_check

_TINY_PIECES = 3


def is_wanted(text: str, verdict: Verdict) -> bool:
    """Tells whether the reply can be continued. In whole JSON, the cut is inside a native call's arguments."""
    return is_cut_off(verdict) and bool(text.strip()) and strict.parsed(text) is None


async def complete(turn: Turn, call: ModelCall, judged: JudgedReply) -> JudgedReply | None:
    """Asks the model for the rest of a cut-off reply, and returns the verdict on the joined reply.

    Returns None if the model was not asked, or sent nothing that fits. If it was asked, one line in the chat says so.
    """
    # A model that could not go on last time is not asked to again.
    has_failed = (refusal := retrying.last_refusal(turn)) is not None and refusal.cause == Cause.CUT_OFF
    if has_failed or not is_wanted(judged.reply.text, judged.verdict):
        return None
    asking, how = _Continuation(turn, call), "interrupted; nothing ran"
    try:
        found = await asking.in_pieces(replace(judged.reply, text=judged.reply.text.lstrip(), cut_off=False))
        verdict = (found or judged).verdict
        is_whole = not isinstance(verdict, Refusal) or verdict.cause not in (Cause.CUT_OFF, Cause.DEGENERATE)
        how = f"completed with part {asking.part}" if is_whole else f"still incomplete at part {asking.part}"
    finally:
        if asking.shown:
            asking.shown.become(Notice(f"Reply cut off: {how}", f"The reply was cut off, and was {how}.{asking.error}"))
    if asking.shown:
        note = f"cut off, {how}.{asking.error}" if asking.error else f"cut off, {how}"
        turn.effects.record(Event(EventKind.CONTINUATION, "continued" if is_whole else "failed", note, found or judged))
    return found


class _Continuation:
    """The requests for the rest of one reply, and the line in the chat that reports on them."""

    def __init__(self, turn: Turn, call: ModelCall) -> None:
        self._turn, self._call, self.part, self.error = turn, call, 1, ""
        self.shown: ShownNotice | None = None

    async def in_pieces(self, reply: Reply) -> JudgedReply | None:
        """Asks for one piece after another, until the reply is whole, a piece does not fit or a limit is reached."""
        turn, limit, judged = self._turn, _most_parts(self._turn), None
        by_prefill = limit > 1 and turn.agent.chat_model.may_take_prefill
        # A model that is told to go on may skip text or close a value early. In a call, that would be written or run.
        is_answer = partial.tool(reply.text, turn.tools) == stock.RESPONSE
        while self.part < limit and not budget.exhausted(turn):
            # The model sees its text as history would show it, and cannot go on inside a secret that it does not see.
            shown, found = turn.chat.masked(reply.text), None
            if (anchor := pieces.anchor(shown)) is None or masking.ends_in_fragment(shown):
                break
            self.part += 1
            if by_prefill and (head := pieces.prefill(shown)):
                found = await self._joined(reply, Piece(shown, head))
            if not found and is_answer and not budget.exhausted(turn):
                by_prefill, note = False, turn.agent.prompt("continue", anchor=anchor, tool=stock.RESPONSE)
                found = await self._joined(reply, Piece(shown, shown, note))
            if not found or not is_cut_off(found.verdict):
                return found or judged
            judged, reply = found, found.reply
        return judged

    async def _joined(self, reply: Reply, piece: Piece) -> JudgedReply | None:
        """Asks for a piece, and judges the reply with it, or the piece as a fresh reply. None if it is neither."""
        turn = self._turn
        if (written := await self._ask(piece)) is None:
            return JudgedReply(reply, Refusal(Cause.DEGENERATE))
        joined = piece.join(written)
        text = reply.text + joined[len(piece.shown) :] if joined else written
        longer = replace(reply, text=text, cuts=(*reply.cuts, reply.text))
        verdict = await asyncio.to_thread(turn.reviewer.read, longer)
        if joined or isinstance(verdict, Call) or (isinstance(verdict, Refusal) and verdict.call):
            return JudgedReply(longer, verdict)
        answer = await asyncio.to_thread(self._answer_in_two_pieces, reply.text, written)
        return JudgedReply(longer, answer) if answer else None

    def _answer_in_two_pieces(self, cut: str, written: str) -> Answer | None:
        """Returns a cut-off answer with the text that the model sent next, although the two do not overlap."""
        turn = self._turn
        if not (begun := partial.answer(cut, turn.tools)):
            return None
        more = turn.reviewer.read(Reply(written))
        if isinstance(more, Refusal) and more.fault == Fault.CALL_TAIL:
            # The model has gone on inside the call and closed it, without repeating its last words.
            whole = turn.reviewer.read(Reply(cut + written))
            text = stock.answer_of(whole) if isinstance(whole, Call) else None
            more = Answer(text.removeprefix(begun)) if text else more
        if not isinstance(more, Answer):
            return None
        both = answers.joined_and_marked(turn, begun, more.text)
        return Answer(both) if both else more

    async def _ask(self, piece: Piece) -> str | None:
        """Sends one request and counts its cost. Returns what the model wrote, or None if its output ran away."""
        turn, request = self._turn, RestRequest(self._turn.agent, self._turn.reviewer, piece)
        text = f"The reply was cut off. Asking for part {self.part} of at most {turn.settings.continue_cut_off}."
        notice = Notice(f"Reply cut off: asking for part {self.part}", text)
        self.shown = self.shown or turn.effects.tell_user(notice)
        self.shown.become(notice)
        budget.spending(turn).begin_request(time.monotonic())
        try:
            return await request.send(self._call)
        finally:
            self.error = request.error and f" The request for it failed: {turn.mask.text(request.error)[:300]}"
            tokens = self._call.estimated_tokens(turn.agent.raw, piece.head + request.written)
            budget.spending(turn).add_tokens(tokens, is_estimate=True)
            turn.effects.count_extra_request(tokens, "continuations")


def _most_parts(turn: Turn) -> int:
    """Returns how many parts a reply may have: fewer than the setting says if the model seems to be set up wrongly."""
    fault = setup_check.suspected(turn)
    if fault in (SetupFault.REASONING, SetupFault.STOP_SEQUENCE):
        # Each piece would end as this one did.
        return 0
    most = turn.settings.continue_cut_off
    return min(most, _TINY_PIECES) if fault == SetupFault.OUTPUT_LIMIT else most
