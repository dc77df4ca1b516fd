"""Stand between the model's stream and the host: its early stop, its cost, and runaway output."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ..core.loops.periodic_text import Loop
from ..core.replies import stream_end
from ..core.replies.reply import Reply
from ..core.runaway import Watch
from ..core.verdict import MAX_BYTES, Cause, encodable
from .agent import Agent
from .coalescer import Callback, Coalescer
from .errors import Retry
from .internals import RequestUnderWay
from .model_call import ModelCall, TextResult, reply_of
from .whole_stream import WholeStream


@dataclass(frozen=True)
class Listener:
    """What is looked for in a stream."""

    watch: Callable[[], Watch | None]
    is_call: Callable[[str], bool] | None
    """Tells whether a text is a whole call. It is None where the host alone decides where a reply ends."""
    may_cut: bool
    coalesces: bool


@dataclass
class Channel:
    name: str
    host: Coalescer
    watch: Watch | None
    text: str = ""
    loop: Loop | None = None


class Stream:
    def __init__(
        self,
        agent: Agent,
        call: ModelCall,
        listener: Listener,
        on_text: Callable[[str], None],
        contained: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._agent, self._listener, self._on_text, self._contained = agent, listener, on_text, contained
        self._end, self._under_way, self.whole = stream_end.ObjectEnd(), RequestUnderWay(), WholeStream()
        self._hosts_callback, on_reasoning = call.callbacks
        self.reply, self.reasoning = self._channel("reply", self._draw), self._channel("reasoning", on_reasoning)
        self.cause: Cause | None = None
        call.set_callbacks(self._on_reply, self._on_reasoning)

    def as_read(self, result: TextResult) -> Reply:
        """Returns the reply as far as we read it.

        That can be more than the host has, since it is handed a whole call without what followed it.
        """
        call = self.whole.call
        return reply_of(
            stream_end.as_far_as_read(call, self.reply.text.strip()) if call else result.text,
            "" if self._under_way.reasoning_is_think_block else result.reasoning,
            result.finish_reason,
            self.whole.report.finish_reason,
        )

    async def close(self, call: ModelCall) -> None:
        """Looks for a loop in the last line, and passes on any text that is still held back."""
        channels = (self.reasoning, self.reply)
        try:
            if not self.cause and not self.whole.call and call.text_result:
                for channel in channels:
                    if channel.watch and (loop := channel.watch.finish()):
                        channel.loop, self.cause = loop, Cause.DEGENERATE
            if not self.cause and not call.was_interrupted:
                for channel in channels:
                    await channel.host.flush()
        finally:
            for channel in channels:
                channel.host.cancel()

    def _channel(self, name: str, callback: Callback | None) -> Channel:
        async def forward(chunk: str, full: str) -> str | None:
            return await callback(encodable(chunk), encodable(full)) if callback else None

        return Channel(name, Coalescer(forward), self._listener.watch())

    async def _draw(self, chunk: str, full: str) -> str | None:
        with self._contained():
            self._on_text(full)
        return await self._hosts_callback(chunk, full)

    async def _on_reasoning(self, chunk: str, full: str) -> None:
        if not self.whole.call:
            with self._contained():
                self._under_way.attach()
            self._observe(self.reasoning, chunk, full)
            await self._pass_on(self.reasoning, chunk, urgent=False)

    async def _on_reply(self, chunk: str, full: str) -> str | None:
        with self._contained():
            self._under_way.attach()
        if self._under_way.runs_to_its_end:
            # The host will have every function call whole, with its id and reasoning. Ending early would lose those.
            await self._take(chunk, full, is_call=False)
            return None
        if not self.whole.call and (end := self._end_of_call(chunk, full)):
            head = full[: len(full) - len(chunk) + end]
            stop, chunk = await self._take(chunk[:end], head, is_call=True), chunk[end:]
            if stop and not self.whole.end_soon(stop):
                return stop
        if self.whole.call:
            self.reply.text = full
            self.whole.is_cut_short = stream_end.runs_on(self.whole.call, full)
            return self.whole.call if self.whole.is_cut_short else None
        hosts_call = not self._listener.is_call and "}" in chunk
        stop = await self._take(chunk, full, hosts_call) if chunk else None
        return stop if hosts_call else None

    def _end_of_call(self, chunk: str, full: str) -> int:
        """Returns the place in the chunk at which a whole call ends, or 0 if none does."""
        with self._contained():
            if self._listener.is_call and (end := self._end.find(chunk)):
                return end if self._listener.is_call(full[: len(full) - len(chunk) + end]) else 0
        return 0

    async def _take(self, chunk: str, full: str, is_call: bool) -> str | None:
        self._observe(self.reply, chunk, full)
        if chunk.strip():
            self._under_way.stop_splitting()
        await self.reasoning.host.flush()
        return await self._pass_on(self.reply, chunk, urgent=is_call)

    def _observe(self, channel: Channel, chunk: str, full: str) -> None:
        """Feeds the chunk to the watch, and raises Retry to cut a stream that loops or is too large."""
        channel.text, self.whole.has_begun = full, True
        with self._contained():
            channel.loop = channel.watch.feed(chunk) if channel.watch else None
        if self._listener.may_cut and (channel.loop or (self._listener.is_call and len(full) > MAX_BYTES)):
            self.cause = Cause.DEGENERATE if channel.loop else Cause.TOO_LARGE
            raise Retry(self.cause.phrase)

    async def _pass_on(self, channel: Channel, chunk: str, urgent: bool) -> str | None:
        urgent = urgent or not self._listener.coalesces or self._agent.is_interrupted or self._agent.chat.is_paused
        return await channel.host.push(chunk, channel.text, urgent)
