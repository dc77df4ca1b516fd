"""Have the model go on with a reply that was cut off. History keeps only the joined reply."""

import asyncio
import time
from dataclasses import dataclass, replace

from ...core.replies import masking, partial, pieces
from ...core.replies.json import strict
from ...core.replies.reading import strict_call
from ...core.replies.reply import Reply, is_cut_off
from ...core.replies.setup import SetupFault
from ...core.verdict import Call, Cause, Refusal, Verdict
from ...core.work import stock
from ...host.model_call import ModelCall, reply_of
from ...host.notices import Notice
from ...host.page import ShownNotice
from ...host.rest_request import RestRequest
from ...host.run import ModelChoice
from ...store.entries import EventKind
from ..loops import budget
from ..outcomes import Event, JudgedReply
from ..turn import Turn
from . import answers, retrying, setup_check

_TINY_PIECES = 3


@dataclass
class UnderWay:
    request: RestRequest | None = None


def is_wanted(text: str, verdict: Verdict) -> bool:
    """Tells whether the reply can be continued. In whole JSON, the cut is inside a native call's arguments."""
    return is_cut_off(verdict) and strict.parsed(text) is None and bool(pieces.prefill(text.lstrip()))


def prepare_request(turn: Turn, choice: ModelChoice) -> None:
    """Marks the request for the rest as a prefill, and asks why it ends, which the host does not pass on."""
    if request := turn.for_step(UnderWay).request:
        request.report.ask_for(choice.request)
        choice.request.mark_as_prefill()


async def complete(turn: Turn, call: ModelCall, judged: JudgedReply) -> JudgedReply | None:
    """Sends a cut-off reply back as a prefill, and returns the verdict on what the model makes of it.

    Returns None if the model was not asked, or sent nothing that fits. If it was asked, one line in the chat says so.
    """
    # A model that could not go on last time is not asked to again.
    has_failed = (refusal := retrying.last_refusal(turn)) is not None and refusal.cause == Cause.CUT_OFF
    if has_failed or not is_wanted(judged.reply.text, judged.verdict) or not turn.agent.chat_model.may_take_prefill:
        return None
    asking, how = _Continuation(turn, call), "interrupted; nothing ran"
    try:
        found = await asking.in_pieces(replace(judged.reply, text=judged.reply.text.lstrip(), cut_off=False))
        verdict = (found or judged).verdict
        is_whole = not isinstance(verdict, Refusal) or verdict.cause not in (Cause.CUT_OFF, Cause.DEGENERATE)
        how = f"completed with part {asking.part}" if is_whole else f"still incomplete at part {asking.part}"
        if found and found.follows:
            is_whole, how = False, f"not joined with part {asking.part}"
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
        while self.part < limit and not budget.exhausted(turn):
            # The model sees its text as history would show it, and cannot go on inside a secret that it does not see.
            shown = turn.chat.masked(reply.text)
            if not pieces.prefill(shown) or masking.ends_in_fragment(shown):
                break
            self.part += 1
            found = await self._with_next_piece(reply, shown)
            if not found or found.follows or not is_cut_off(found.verdict):
                return found or judged
            judged, reply = found, found.reply
        return judged

    async def _with_next_piece(self, reply: Reply, shown: str) -> JudgedReply | None:
        """Asks for a piece, and judges the reply with it, or the piece as a fresh reply. None if it is neither."""
        turn = self._turn
        request = RestRequest(turn.agent, turn.tools, turn.reviewer.watch(), shown)
        if (written := await self._send(request, shown)) is None:
            return JudgedReply(reply, Refusal(Cause.DEGENERATE))
        # A server that ignores the prefill starts a new message, which may begin as the next call of a batch does.
        is_new = not written.lstrip().startswith(pieces.prefill(shown)) and strict_call(written, turn.tools)
        joined = None if is_new else pieces.join_prefilled(shown, written)
        if not joined and written.strip() and (begun := partial.answer(reply.text, turn.tools)):
            await request.report.wait()
            fresh = reply_of(written, "", request.report.finish_reason)
            fresh = replace(
                reply,
                text=written,
                cuts=(),
                cut_off=fresh.cut_off,
                is_filtered=fresh.is_filtered,
                host_asks_again=False,
            )
            verdict = await asyncio.to_thread(turn.reviewer.read, fresh)
            found = answers.as_next_part(turn, JudgedReply(fresh, verdict, follows=begun))
            return None if isinstance(verdict, Call) and verdict.name != stock.RESPONSE else found
        longer = replace(
            reply, text=reply.text + joined[len(shown) :] if joined else written, cuts=(*reply.cuts, reply.text)
        )
        verdict = await asyncio.to_thread(turn.reviewer.read, longer)
        is_call = isinstance(verdict, Call) or (isinstance(verdict, Refusal) and verdict.call)
        return JudgedReply(longer, verdict) if joined or is_call else None

    async def _send(self, request: RestRequest, shown: str) -> str | None:
        """Sends one request and counts its cost. Returns what the model wrote, or None if its output ran away."""
        turn = self._turn
        text = f"The reply was cut off. Asking for part {self.part} of at most {turn.settings.continue_cut_off}."
        notice = Notice(f"Reply cut off: asking for part {self.part}", text)
        self.shown = self.shown or turn.effects.tell_user(notice)
        self.shown.become(notice)
        budget.spending(turn).begin_request(time.monotonic())
        turn.for_step(UnderWay).request = request
        try:
            return await request.send(self._call)
        finally:
            turn.for_step(UnderWay).request = None
            self.error = request.error and f" The request for it failed: {turn.mask.text(request.error)[:300]}"
            tokens = self._call.estimated_tokens(turn.agent.raw, shown + request.written)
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
