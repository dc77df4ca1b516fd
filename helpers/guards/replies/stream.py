"""Stand between the model's stream and the host: its early stop, its cost, and runaway output."""

from dataclasses import dataclass

from ...core.calls import stock
from ...core.judge import strict_call
from ...core.loops.periodic_text import Loop
from ...core.loops.runaway_stream import Watch
from ...core.reading import stream_end
from ...core.verdict import MAX_BYTES, Cause, Refusal, encodable
from ...host.chat_model import Request
from ...host.errors import Retry
from ...host.internals import Splitter
from ...host.model_call import CUT_REASONS, ModelCall, TextResult
from ...host.whole_stream import WholeStream
from ...review import Reply
from .. import records
from ..boundary import async_hook, contained, hook
from ..turn import Turn
from . import bubbles, refusal
from .coalescer import Callback, Coalescer


@dataclass
class Channel:
    name: str
    host: Coalescer
    watch: Watch | None
    text: str = ""
    loop: Loop | None = None


class Stream:
    def __init__(self, turn: Turn, on_reply: Callback, on_reasoning: Callback | None) -> None:
        self._turn, self._end = turn, stream_end.ObjectEnd()
        self._judged = turn.settings.primary_cascade_enabled or turn.settings.process_tools_fallback
        self.splitter = Splitter()
        self._on_reply, self._answer = on_reply, bubbles.LiveAnswer(turn)
        self.reply, self.reasoning = self._channel("reply", self._draw), self._channel("reasoning", on_reasoning)
        self.cause: Cause | None = None
        self.whole = WholeStream()
        self.is_attached = False

    def _channel(self, name: str, callback: Callback | None) -> Channel:
        async def forward(chunk: str, full: str) -> str | None:
            return await callback(encodable(chunk), encodable(full)) if callback else None

        # An answer that was cut as a loop and comes again may have an end.
        retry = self._turn.monologue.retry
        spare_answer = self._turn.step.was_spared = (
            retry is not None and retry.number == 1 and retry.refusal.cause == Cause.DEGENERATE
        )
        return Channel(name, Coalescer(forward), self._turn.ladder.watch(spare_answer))

    async def _draw(self, chunk: str, full: str) -> str | None:
        with contained(self._turn.agent.raw, "stream.draw"):
            self._answer.follow(full)
        return await self._on_reply(chunk, full)

    async def on_reasoning(self, chunk: str, full: str) -> None:
        if not self.whole.call:
            self._observe(self.reasoning, chunk, full)
            await self._pass_on(self.reasoning, chunk, urgent=False)

    async def on_reply(self, chunk: str, full: str) -> str | None:
        if not self.whole.call and (end := self._end_of_call(chunk, full)):
            head = full[: len(full) - len(chunk) + end]
            stop, chunk = await self._take(chunk[:end], head, is_call=True), chunk[end:]
            if stop and not self.whole.end_soon(stop):
                return stop
        if self.whole.call:
            self.reply.text = full
            self.whole.is_cut_short = stream_end.runs_on(self.whole.call, full)
            return self.whole.call if self.whole.is_cut_short else None
        # With both repair layers off, the host alone decides where a reply ends.
        hosts_call = not self._judged and "}" in chunk
        stop = await self._take(chunk, full, hosts_call) if chunk else None
        return stop if hosts_call else None

    def _end_of_call(self, chunk: str, full: str) -> int:
        with contained(self._turn.agent.raw, "stream.on_reply"):
            if self._judged and (end := self._end.find(chunk)):
                call = strict_call(full[: len(full) - len(chunk) + end], self._turn.tools)
                return end if call and call.name != stock.NATIVE_BATCH else 0
        return 0

    async def _take(self, chunk: str, full: str, is_call: bool) -> str | None:
        self._observe(self.reply, chunk, full)
        if chunk.strip():
            self.splitter.stop_splitting()
        await self.reasoning.host.flush()
        return await self._pass_on(self.reply, chunk, urgent=is_call)

    def as_read(self, result: TextResult) -> Reply:
        """The host has been handed a whole call without what followed it."""
        call = self.whole.call
        return Reply(
            stream_end.as_far_as_read(call, self.reply.text.strip()) if call else result.text,
            "" if self.splitter.reasoning_is_think_block else result.reasoning,
            result.is_cut_off or self.whole.finish_reason in CUT_REASONS,
        )

    def _observe(self, channel: Channel, chunk: str, full: str) -> None:
        channel.text, self.whole.has_begun = full, True
        with contained(self._turn.agent.raw, "stream.observe"):
            self.splitter.attach()
            channel.loop = channel.watch.feed(chunk) if channel.watch else None
        too_much = channel.loop or (self._judged and len(full) > MAX_BYTES)
        # Only the refusal counts a retry. If ours went missing once, cutting again would loop without end.
        if too_much and not self._turn.monologue.cut_unanswered:
            self._turn.monologue.cut_unanswered = True
            self.cause = Cause.DEGENERATE if channel.loop else Cause.TOO_LARGE
            raise Retry(self.cause.phrase)

    async def _pass_on(self, channel: Channel, chunk: str, urgent: bool) -> str | None:
        turn = self._turn
        urgent = urgent or not turn.settings.stream_coalescing or turn.agent.is_interrupted or turn.chat.is_paused
        return await channel.host.push(chunk, channel.text, urgent)

    def check_last_lines(self) -> None:
        for channel in (self.reply, self.reasoning):
            if channel.watch and (loop := channel.watch.finish()):
                channel.loop, self.cause = loop, Cause.DEGENERATE


@hook()
def wrap(turn: Turn, call: ModelCall) -> None:
    turn.history.replay_if_due()
    if call.is_main and not turn.step.stop_notice:
        stream = turn.step.stream = Stream(turn, *call.callbacks)
        call.set_callbacks(stream.on_reply, stream.on_reasoning)
        bubbles.withdraw_on_cancel(turn)


@hook()
def read_to_end(turn: Turn, request: Request) -> None:
    # Continuations and other plugins' calls come through here too.
    if (stream := turn.step.stream) and not stream.is_attached:
        stream.is_attached = True
        stream.whole.attach(request)


@async_hook()
async def finish(turn: Turn, call: ModelCall) -> None:
    stream = turn.step.stream
    if stream is None or not call.is_main:
        return
    channels = (stream.reasoning, stream.reply)
    try:
        if not stream.cause and not stream.whole.call and call.text_result:
            stream.check_last_lines()
        if not stream.cause and not call.was_interrupted:
            for channel in channels:
                await channel.host.flush()
    finally:
        for channel in channels:
            channel.host.cancel()
    if stream.cause:
        ran_away = next((channel for channel in channels if channel.loop), stream.reply)
        if ran_away.loop:
            with contained(turn.agent.raw, "stream.incident"):
                await records.incident(turn, "", ran_away.name, ran_away.loop, ran_away.text, "cut")
        refusal.refuse(turn, ran_away.text, Refusal(stream.cause))
        call.retry()
    elif call.broke or call.was_interrupted:
        turn.page.withdraw_bubble(bubbles.UNFINISHED)
    turn.monologue.cut_unanswered = False
