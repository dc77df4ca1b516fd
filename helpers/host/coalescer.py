"""Pass a stream on in fewer, larger pieces: the host parses the whole text again for each one."""

import asyncio
import time
from collections.abc import Awaitable, Callable

Callback = Callable[[str, str], Awaitable[str | None]]

MIN_INTERVAL = 0.1
COST_FACTOR = 9
"""Waiting nine times as long as the last callback took leaves nine tenths of the loop to other chats."""


class Coalescer:
    def __init__(self, callback: Callback, clock: Callable[[], float] = time.monotonic) -> None:
        self._callback, self._clock = callback, clock
        self._pieces: list[str] = []
        self._full = ""
        self._due = 0.0
        self._lock = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None
        self._failure: Exception | None = None

    async def push(self, chunk: str, full: str, urgent: bool = False) -> str | None:
        """Takes a chunk, and passes on all that is waiting if that is urgent or due.

        Returns what the callback returned, or None if the chunk is held back.
        """
        self._pieces.append(chunk)
        self._full = full
        if urgent or self._failure or self._clock() >= self._due:
            return await self.flush()
        if self._timer is None:
            self._timer = asyncio.create_task(self._flush_when_due(asyncio.current_task()))
        return None

    async def flush(self) -> str | None:
        async with self._lock:
            self.cancel()
            if self._failure:
                failure, self._failure = self._failure, None
                raise failure
            return await self._forward()

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    async def _forward(self) -> str | None:
        pieces, full, self._pieces = self._pieces, self._full, []
        if not pieces:
            return None
        started, cpu = self._clock(), time.thread_time()
        # The host hides from other plugins the chunk that completes a call, so that chunk goes alone.
        last = next((index for index in reversed(range(len(pieces))) if pieces[index].strip()), 0)
        if last and pieces[last].rstrip().endswith("}"):
            await self._callback("".join(pieces[:last]), full[: len(full) - sum(map(len, pieces[last:]))])
            pieces = pieces[last:]
        result = await self._callback("".join(pieces), full)
        # The cost is capped at the CPU time, since the callback also waits while the chat is paused.
        cost = min(self._clock() - started, time.thread_time() - cpu)
        self._due = self._clock() + max(MIN_INTERVAL, COST_FACTOR * cost)
        return result

    async def _flush_when_due(self, reader: asyncio.Task[object] | None) -> None:
        """Passes on the waiting text after the interval, so that it appears even if the model stalls."""
        await asyncio.sleep(self._due - self._clock())
        async with self._lock:
            self._timer = None
            if reader is None or not reader.done():
                try:
                    await self._forward()
                except Exception as error:  # Such as the user's interruption: the reader must raise it.
                    self._failure = error
