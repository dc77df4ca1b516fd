"""Our own requests: for the rest of a cut-off reply, and for the utility model's repair."""

import asyncio
import time

from ...core.judge import strict_call
from ...core.reading import stream_end
from ...core.verdict import MAX_BYTES, Cause, encodable
from ...host.coalescer import Coalescer
from ...host.errors import CONTROL_FLOW, describe
from ...host.internals import Splitter
from ...host.lines import Line
from ...host.model_call import ModelCall, estimate_tokens
from ...host.page import Page, ShownLine
from ...store.entries import EventKind
from ..decisions import Accept, AskAgain, Continue, Piece, Propose, Record
from ..turn import Turn
from . import records, streaming

_POLL_SECONDS = 0.05


async def for_better(turn: Turn, call: ModelCall, decision: Continue | Propose) -> Accept | AskAgain | None:
    return await (_continue(turn, call, decision) if isinstance(decision, Continue) else _propose(turn, decision))


async def _propose(turn: Turn, wanted: Propose) -> Accept | AskAgain | None:
    records.count(turn, "cascade_attempts", "cascade_calls")
    deadline, proposed = time.monotonic() + turn.settings.cascade.timeout_s, ""
    # The host's call has no time limit of its own.
    request = asyncio.ensure_future(turn.agent.ask_utility_model(wanted.system, wanted.message))
    try:
        while not request.done() and (left := deadline - time.monotonic()) > 0:
            await turn.agent.let_user_in()
            await asyncio.wait([request], timeout=min(left, _POLL_SECONDS))
    finally:
        request.cancel()
    if request.done() and not request.cancelled() and isinstance(request.exception(), (*CONTROL_FLOW, type(None))):
        proposed = request.result()
    records.extra_request(turn, estimate_tokens(wanted.system + wanted.message + proposed))
    taken = await wanted.then(proposed)
    records.count(turn, "cascade_repairs" if taken else "cascade_failures")
    return taken


async def _continue(turn: Turn, call: ModelCall, wanted: Continue) -> Accept | AskAgain:
    """Leaves one line in the chat, and one event."""
    shown: ShownLine | None = None
    parts, how, error = 0, "interrupted; nothing ran", ""

    async def ask(piece: Piece) -> str | None:
        nonlocal shown, parts, error
        parts, limit = piece.number, turn.settings.continue_cut_off
        text = f"The reply was cut off. Asking for part {parts} of at most {limit}."
        line = Line(f"Reply cut off: asking for part {parts}", text)
        shown = shown or Page(turn.agent.raw).tell(line)
        shown.become(line)
        request = _PieceRequest(turn, piece)
        written = await request.ask(call)
        error = request.error
        return written

    try:
        decided = await wanted.go_on(ask)
        is_whole = isinstance(decided, Accept) or decided.refusal.cause not in (Cause.CUT_OFF, Cause.DEGENERATE)
        how = f"completed with part {parts}" if is_whole else f"still incomplete at part {parts}"
    finally:
        if shown:
            shown.become(Line(f"Reply cut off: {how}", f"The reply was cut off, and was {how}.{error}"))
    if shown:
        outcome = "continued" if is_whole else "failed"
        records.event(
            turn, Record(EventKind.CONTINUATION, outcome, f"cut off, {how}{error and '.'}{error}", decided.judged)
        )
    return decided


class _RanAway(Exception):
    pass


class _PieceRequest:
    """The user sees the joined text grow and can interrupt, and the watch for loops goes on."""

    def __init__(self, turn: Turn, piece: Piece) -> None:
        self._turn, self._piece, self._page = turn, piece, Page(turn.agent.raw)
        self._watch, self._splitter, self._drawing = turn.ladder.watch(), Splitter(), Coalescer(self._show)
        self._written = self._call = self.error = ""
        if self._watch:
            self._watch.feed(piece.shown)

    async def ask(self, call: ModelCall) -> str | None:
        """Empty if the provider fails, and None if the model runs away."""
        turn, piece = self._turn, self._piece
        turn.spending.begin_request(time.monotonic())
        try:
            messages = call.extended(encodable(piece.head), piece.note)
            return await turn.agent.ask_chat_model(messages, self._on_chunk, self._on_reasoning)
        except (*CONTROL_FLOW, _RanAway) as error:
            self._page.withdraw_bubble(streaming.UNFINISHED)
            if isinstance(error, _RanAway):
                return None
            raise
        except Exception as error:  # A provider can fail in any way, and the reply is then refused as it stands.
            self.error = f" The request for it failed: {turn.screen.text(describe(error))[:300]}"
            return ""
        finally:
            self._drawing.cancel()
            tokens = call.estimated_tokens(turn.agent.raw, piece.head + self._written)
            turn.spending.add_tokens(tokens, is_estimate=True)
            records.extra_request(turn, tokens, "continuations")

    async def _on_reasoning(self, chunk: str, full: str) -> None:
        await self._turn.agent.let_user_in()

    async def _on_chunk(self, chunk: str, full: str) -> str | None:
        await self._turn.agent.let_user_in()
        self._written = full
        if self._call:
            return full if stream_end.runs_on(self._call, full) else None
        self._splitter.attach()
        if chunk.strip():
            self._splitter.stop_splitting()
        if (self._watch and self._watch.feed(chunk)) or len(full) > MAX_BYTES:
            raise _RanAway
        await self._drawing.push(chunk, full)
        ends = chunk.rstrip().endswith("}") and full[-200:].rstrip()[:-1].rstrip().endswith("}")
        self._call = full if ends and strict_call(self._piece.join(full) or full, self._turn.tools) else ""
        return None

    async def _show(self, chunk: str, full: str) -> None:
        if joined := self._piece.join(full):
            await self._page.show(encodable(joined))
