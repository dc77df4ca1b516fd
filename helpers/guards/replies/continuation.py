"""Ask the model to go on with a reply that was cut off, outside history."""

import asyncio
from dataclasses import replace

from ...core import partial
from ...core.judge import strict_call
from ...core.reading import pieces, strict
from ...core.verdict import MAX_BYTES, Call, Cause, Fix, Refusal, Verdict, encodable
from ...host import chat_model
from ...host.errors import CONTROL_FLOW
from ...host.internals import Splitter
from ...host.model_call import ModelCall
from ...host.page import Line, ShownLine
from ...review import Reply
from ...store.entries import Kind
from .. import records
from ..loops import budget
from ..turn import Turn
from . import bubbles
from .coalescer import Coalescer


class _RanAway(Exception):
    pass


def can_go_on(text: str, verdict: Verdict) -> bool:
    """In whole JSON the cut is inside a string of arguments, as in a native call that the host has wrapped."""
    return _is_cut_off(verdict) and bool(text.strip()) and strict.parsed(text) is None


def _is_cut_off(verdict: Verdict) -> bool:
    return isinstance(verdict, Refusal) and verdict.cause == Cause.CUT_OFF


async def complete(turn: Turn, call: ModelCall, reply: Reply, verdict: Verdict) -> tuple[str, Verdict]:
    """The text as far as it could be had, and the verdict on it."""
    progress = _Progress(turn)
    text, verdict = await _ask_for_pieces(turn, call, reply, verdict, progress)
    progress.end(is_whole=not _is_cut_off(verdict) and verdict != Refusal(Cause.DEGENERATE))
    return text, verdict


async def _ask_for_pieces(
    turn: Turn, call: ModelCall, reply: Reply, verdict: Verdict, progress: "_Progress"
) -> tuple[str, Verdict]:
    text, limit = reply.text, turn.settings.continue_cut_off
    by_prefill = limit > 1 and chat_model.takes_prefill(turn.agent.model_name)
    tool = partial.tool(text, turn.tools) or "the tool"
    for number in range(2, limit + 1):
        if (anchor := pieces.anchor(text)) is None or not budget.has_room(turn):
            break
        progress.asking_for(number, limit)
        try:
            piece, joined = await _by_prefill(turn, call, text) if by_prefill else ("", None)
            fresh = None if joined else await _as_whole_reply(turn, replace(reply, text=text), piece)
            if not joined and not fresh:
                if not budget.has_room(turn):
                    break
                by_prefill, note = False, turn.agent.prompt("continue", anchor=encodable(anchor), tool=tool)
                piece = await _Piece(turn, text).ask(call, text, note)
                joined = pieces.join(text, piece)
                fresh = None if joined else await _as_whole_reply(turn, replace(reply, text=text), piece)
        except _RanAway:
            return text, Refusal(Cause.DEGENERATE)
        if joined is None:
            return (piece, fresh) if fresh else (text, verdict)
        text, verdict = joined, await asyncio.to_thread(turn.ladder.read, replace(reply, text=joined, cut_off=False))
        if not _is_cut_off(verdict):
            if isinstance(verdict, Call):
                verdict = replace(verdict, fixes=verdict.fixes | {Fix.CONTINUED})
            break
    return text, verdict


async def _by_prefill(turn: Turn, call: ModelCall, text: str) -> tuple[str, str | None]:
    head = pieces.prefill(text)
    piece = await _Piece(turn, text, by_prefill=True).ask(call, head) if head else ""
    return piece, pieces.join_prefilled(text, piece)


async def _as_whole_reply(turn: Turn, reply: Reply, piece: str) -> Verdict | None:
    """The model may start afresh. Plain text is no such reply: it may be a remark, or the middle of a file."""
    verdict = await asyncio.to_thread(turn.ladder.read, Reply(piece, answers=reply.answers))
    if isinstance(verdict, Call):
        return None if Fix.PROSE in verdict.fixes or pieces.ends_at_cut(reply.text, verdict.args) else verdict
    return verdict if isinstance(verdict, Refusal) and verdict.call and verdict.detail else None


class _Progress:
    """One line in the chat, and in the end one event."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._parts = turn, 0
        self._line: ShownLine | None = None

    def asking_for(self, number: int, limit: int) -> None:
        self._parts = number
        line = Line(
            f"Reply cut off: asking for part {number}",
            f"The reply was cut off. Asking for part {number} of at most {limit}.",
        )
        self._line = self._line or self._turn.page.tell(line)
        self._line.become(line)

    def end(self, is_whole: bool) -> None:
        if self._line:
            how = f"completed with part {self._parts}" if is_whole else f"still incomplete at part {self._parts}"
            self._line.become(Line(f"Reply cut off: {how}", f"The reply was cut off, and was {how}."))
            records.event(self._turn, Kind.CONTINUATION, "continued" if is_whole else "failed", f"cut off, {how}")


class _Piece:
    """One request. The user sees the joined text grow and can interrupt, and the watch for loops goes on."""

    def __init__(self, turn: Turn, text: str, by_prefill: bool = False) -> None:
        self._turn, self._text, self._join = turn, text, pieces.join_prefilled if by_prefill else pieces.join
        self._watch, self._splitter, self._page = turn.ladder.watch(), Splitter(), Coalescer(self._show)
        self._written = ""
        if self._watch:
            self._watch.feed(text)

    async def ask(self, call: ModelCall, reply: str, note: str = "") -> str:
        """Empty if the provider fails."""
        budget.begin_request(self._turn)
        try:
            return await self._turn.agent.ask_chat_model(
                call.extended(encodable(reply), note), self._on_chunk, self._on_reasoning
            )
        except (*CONTROL_FLOW, _RanAway):
            self._turn.page.withdraw_bubble(bubbles.UNFINISHED)
            raise
        except Exception:  # A provider can fail in any way, and the reply is then refused as it stands.
            return ""
        finally:
            self._page.cancel()
            budget.add_tokens(self._turn, call, reply + self._written)
            records.extra_request(self._turn, self._turn.spending.last_tokens, "continuations")

    async def _on_reasoning(self, chunk: str, full: str) -> None:
        await self._turn.agent.let_user_in()

    async def _on_chunk(self, chunk: str, full: str) -> str | None:
        await self._turn.agent.let_user_in()
        self._written = full
        self._splitter.attach()
        if chunk.strip():
            self._splitter.stop_splitting()
        if (self._watch and self._watch.feed(chunk)) or len(full) > MAX_BYTES:
            raise _RanAway
        await self._page.push(chunk, full)
        ends = chunk.rstrip().endswith("}") and full[-200:].rstrip()[:-1].rstrip().endswith("}")
        return full if ends and strict_call(self._join(self._text, full) or full, self._turn.tools) else None

    async def _show(self, chunk: str, full: str) -> None:
        if joined := self._join(self._text, full):
            await self._turn.page.show(encodable(joined))
