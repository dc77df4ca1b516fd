import asyncio

import pytest
from misformat_guard.host.coalescer import MIN_INTERVAL, Coalescer


class Listener:
    def __init__(self):
        self.heard, self.now, self.error, self.full = [], 0.0, None, ""
        self.changed = asyncio.Event()
        self.coalescer = Coalescer(self.hear, clock=lambda: self.now)

    async def hear(self, chunk, full):
        self.heard.append(chunk)
        self.changed.set()
        assert full == "".join(self.heard)
        if self.error:
            raise self.error
        return "stop"

    async def push(self, *chunks, urgent=False):
        for chunk in chunks:
            self.full += chunk
            result = await self.coalescer.push(chunk, self.full, urgent)
        self.changed.clear()
        return result


async def test_the_first_chunk_goes_at_once_and_the_rest_when_due():
    listener = Listener()
    assert await listener.push("a", "b", "c") is None
    listener.now = MIN_INTERVAL
    await listener.push("d")
    assert listener.heard == ["a", "bcd"]


async def test_the_chunk_that_may_end_a_call_goes_alone():
    listener = Listener()
    await listener.push("{", "a", "b")
    assert await listener.push("}", urgent=True) == "stop"
    assert listener.heard == ["{", "ab", "}"]


async def test_text_appears_while_the_model_stalls():
    listener = Listener()
    await listener.push("a", "b")
    await asyncio.wait_for(listener.changed.wait(), 30)
    assert listener.heard == ["a", "b"]


async def test_an_interruption_during_a_stall_reaches_the_reader():
    listener = Listener()
    await listener.push("a", "b")
    listener.error = InterruptedError()
    await asyncio.wait_for(listener.changed.wait(), 30)
    with pytest.raises(InterruptedError):
        await listener.push("c")
