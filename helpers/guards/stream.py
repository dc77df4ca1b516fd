"""Stand between the model's stream and the host: its early stop, its cost, and runaway output."""

from dataclasses import dataclass
from typing import Any

from .. import records
from ..boundary import async_hook, contained, hook
from ..coalescer import Callback, Coalescer
from ..core.judge import strict_call
from ..core.repetition import Loop
from ..core.runaway import Watch
from ..core.stream_end import ObjectEnd
from ..core.verdict import MAX_BYTES, Cause, Refusal, encodable
from ..host import model
from ..host.turn import CONTROL_FLOW, Retry, Turn
from . import refusal
from .degeneracy import exempt_tools


@dataclass
class Channel:
    name: str
    host: Coalescer
    watch: Watch | None
    text: str = ""
    loop: Loop | None = None


class Stream:
    def __init__(self, turn: Turn, on_reply: Callback, on_reasoning: Callback | None) -> None:
        self._turn, self._end = turn, ObjectEnd()
        self._judged = turn.settings.primary_cascade_enabled or turn.settings.process_tools_fallback
        self.splitter = model.Splitter()
        self.reply, self.reasoning = self._channel("reply", on_reply), self._channel("reasoning", on_reasoning)
        self.cause: Cause | None = None

    def _channel(self, name: str, callback: Callback | None) -> Channel:
        guard = self._turn.settings.degeneracy
        watch = Watch(exempt_tools(guard), cut_calls=guard.mode != "warn") if guard.enabled else None

        async def forward(chunk: str, full: str) -> str | None:
            return await callback(encodable(chunk), encodable(full)) if callback else None

        return Channel(name, Coalescer(forward), watch)

    async def on_reasoning(self, chunk: str, full: str) -> None:
        self._observe(self.reasoning, chunk, full)
        await self._pass_on(self.reasoning, chunk, urgent=False)

    async def on_reply(self, chunk: str, full: str) -> str | None:
        self._observe(self.reply, chunk, full)
        is_call = False
        with contained(self._turn.agent, "stream.on_reply"):
            if chunk.strip():
                self.splitter.stop_splitting()
            is_call = self._end.closes(chunk) and strict_call(full, self._turn.tools) is not None
        await self.reasoning.host.flush()
        # With both repair layers off, the host alone decides where a reply ends.
        hosts_call = not self._judged and "}" in chunk
        stop = await self._pass_on(self.reply, chunk, urgent=is_call or hosts_call)
        return stop if is_call or hosts_call else None

    def _observe(self, channel: Channel, chunk: str, full: str) -> None:
        channel.text = full
        with contained(self._turn.agent, "stream.observe"):
            self.splitter.attach()
            channel.loop = channel.watch.feed(chunk) if channel.watch else None
        if channel.loop or (self._judged and len(full) > MAX_BYTES):
            self.cause = Cause.DEGENERATE if channel.loop else Cause.TOO_LARGE
            raise Retry(self.cause.phrase)

    async def _pass_on(self, channel: Channel, chunk: str, urgent: bool) -> str | None:
        urgent = urgent or not self._turn.settings.stream_coalescing or self._turn.is_held()
        return await channel.host.push(chunk, channel.text, urgent)

    def check_last_lines(self) -> None:
        for channel in (self.reply, self.reasoning):
            if channel.watch and (loop := channel.watch.finish()):
                channel.loop, self.cause = loop, Cause.DEGENERATE


@hook()
def wrap(turn: Turn, data: dict[str, Any]) -> None:
    turn.replay_history_if_due()
    if model.is_main_call(data) and not turn.step.stop:
        callbacks = model.callback(data, "response_callback"), model.callback(data, "reasoning_callback")
        stream = turn.step.stream = Stream(turn, *callbacks)
        model.set_callback(data, "response_callback", stream.on_reply)
        model.set_callback(data, "reasoning_callback", stream.on_reasoning)


@async_hook()
async def finish(turn: Turn, data: dict[str, Any]) -> None:
    stream: Stream | None = turn.step.stream
    if stream is None or not model.is_main_call(data):
        return
    channels = (stream.reasoning, stream.reply)
    try:
        if not stream.cause and model.text_result(data):
            stream.check_last_lines()
        if not stream.cause and not isinstance(data["exception"], CONTROL_FLOW):
            for channel in channels:
                await channel.host.flush()
    finally:
        for channel in channels:
            channel.host.cancel()
    if stream.cause:
        ran_away = next((channel for channel in channels if channel.loop), stream.reply)
        data["exception"] = Retry(stream.cause.phrase)
        if ran_away.loop:
            await records.incident(turn, "", ran_away.name, ran_away.loop, ran_away.text, "cut")
        refusal.refuse(turn, ran_away.text, Refusal(stream.cause))
    elif data["exception"] is not None and not isinstance(data["exception"], CONTROL_FLOW):
        turn.page.withdraw_bubble("The answer broke off, so it was withdrawn.")
