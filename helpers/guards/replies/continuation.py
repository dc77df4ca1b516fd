"""Ask the model to go on with a reply that was cut off, outside history."""

import asyncio
from dataclasses import replace

from ...core import masking, partial
from ...core.judge import strict_call
from ...core.ladder import is_cut_off
from ...core.parsing import strict
from ...core.reading import pieces, stream_end
from ...core.verdict import MAX_BYTES, Call, Cause, Refusal, Verdict, encodable
from ...host import chat_model
from ...host.errors import CONTROL_FLOW
from ...host.internals import Splitter
from ...host.model_call import ModelCall
from ...host.page import Line, ShownLine
from ...review import Reply
from ...store.entries import EventKind
from .. import records
from ..loops import budget
from ..turn import Turn
from . import bubbles
from .coalescer import Coalescer


class _RanAway(Exception):
    pass


def can_go_on(text: str, verdict: Verdict) -> bool:
    """In whole JSON the cut is inside a string of arguments, as in a native call that the host has wrapped."""
    return is_cut_off(verdict) and bool(text.strip()) and strict.parsed(text) is None


async def complete(turn: Turn, call: ModelCall, reply: Reply, verdict: Verdict) -> tuple[str, Verdict]:
    """The text as far as it could be had, and the verdict on it."""
    progress = _Progress(turn)
    text, verdict = await _ask_for_pieces(turn, call, reply, verdict, progress)
    progress.end(is_whole=not isinstance(verdict, Refusal) or verdict.cause not in (Cause.CUT_OFF, Cause.DEGENERATE))
    return text, verdict


async def _ask_for_pieces(
    turn: Turn, call: ModelCall, reply: Reply, verdict: Verdict, progress: "_Progress"
) -> tuple[str, Verdict]:
    reply, limit = replace(reply, text=reply.text.lstrip(), cut_off=False), turn.settings.continue_cut_off
    by_prefill = limit > 1 and chat_model.takes_prefill(turn.agent.model_name)
    tool = partial.tool(reply.text, turn.tools) or "the tool"
    for number in range(2, limit + 1):
        # The model is shown its text as history would show it. It cannot go on inside a secret that it does not see.
        shown = turn.chat.masked(reply.text)
        anchor = pieces.anchor(shown)
        if anchor is None or masking.ends_in_fragment(shown) or not budget.has_room(turn):
            break
        progress.asking_for(number, limit)
        try:
            found = None
            if by_prefill and (head := pieces.prefill(shown)):
                piece = await _Piece(turn, shown, by_prefill=True).ask(call, head)
                found = await _read(turn, reply, shown, piece, pieces.join_prefilled(shown, piece))
            if not found and budget.has_room(turn):
                by_prefill, note = False, turn.agent.prompt("continue", anchor=anchor, tool=tool)
                piece = await _Piece(turn, shown).ask(call, shown, note)
                found = await _read(turn, reply, shown, piece, pieces.join(shown, piece))
        except _RanAway:
            return reply.text, Refusal(Cause.DEGENERATE)
        if not found:
            break
        reply, verdict = found
        if not is_cut_off(verdict):
            break
    return reply.text, verdict


async def _read(turn: Turn, reply: Reply, shown: str, piece: str, joined: str | None) -> tuple[Reply, Verdict] | None:
    """The reply with the piece, or the piece as a fresh reply. None if it is neither."""
    text = reply.text + joined[len(shown) :] if joined else piece
    longer = replace(reply, text=text, cuts=(*reply.cuts, reply.text))
    verdict = await asyncio.to_thread(turn.ladder.read, longer)
    return (
        (longer, verdict)
        if joined or isinstance(verdict, Call) or (isinstance(verdict, Refusal) and verdict.call)
        else None
    )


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
            records.event(self._turn, EventKind.CONTINUATION, "continued" if is_whole else "failed", f"cut off, {how}")


class _Piece:
    """One request. The user sees the joined text grow and can interrupt, and the watch for loops goes on."""

    def __init__(self, turn: Turn, text: str, by_prefill: bool = False) -> None:
        self._turn, self._text, self._join = turn, text, pieces.join_prefilled if by_prefill else pieces.join
        self._watch, self._splitter, self._page = turn.ladder.watch(), Splitter(), Coalescer(self._show)
        self._written = self._call = ""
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
        if self._call:
            return full if stream_end.runs_on(self._call, full) else None
        self._splitter.attach()
        if chunk.strip():
            self._splitter.stop_splitting()
        if (self._watch and self._watch.feed(chunk)) or len(full) > MAX_BYTES:
            raise _RanAway
        await self._page.push(chunk, full)
        ends = chunk.rstrip().endswith("}") and full[-200:].rstrip()[:-1].rstrip().endswith("}")
        self._call = full if ends and strict_call(self._join(self._text, full) or full, self._turn.tools) else ""
        return None

    async def _show(self, chunk: str, full: str) -> None:
        if joined := self._join(self._text, full):
            await self._turn.page.show(encodable(joined))
