"""Listen to a reply as it streams: show a plain answer while it comes, and leave no half answer behind."""

import asyncio
import time
from dataclasses import dataclass

from ...core import partial
from ...core.calls import stock
from ...core.prose import plain_text
from ...core.verdict import Fault
from ...host.history import History
from ...host.lines import Line
from ...host.model_call import ModelCall
from ...host.page import Page
from ...host.stream import Listener, Stream
from ..faults import contained
from ..turn import Turn

UNFINISHED = Line("Answer withdrawn: it was not finished", "The answer broke off, so it was withdrawn.")
WAIT_SECONDS = 1.0
"""A sentence before a call is over by then, and would only flash up."""
_LEAD = 300


@dataclass
class Task:
    is_watched: bool = False


def listen(turn: Turn, call: ModelCall, listener: Listener) -> None:
    agent, page = turn.agent.raw, Page(turn.agent.raw)
    History(agent).replay_if_due()
    turn.step.stream = Stream(turn.agent, call, listener, _LiveAnswer(turn).follow, lambda: contained(agent, "stream"))

    def withdraw(task: "asyncio.Task[object]") -> None:
        """A nudge cancels the agent's task, and no hook fires."""
        with contained(agent, "streaming.withdraw"):
            if task.cancelled() and page.has_unfinished_bubble:
                page.withdraw_bubble(UNFINISHED)

    if not (own := turn.for_message(Task)).is_watched and (task := asyncio.current_task()):
        own.is_watched = True
        task.add_done_callback(withdraw)


async def close(turn: Turn, call: ModelCall) -> None:
    if stream := turn.step.stream:
        await stream.close(call)
        if not stream.cause and (call.broke or call.was_interrupted):
            Page(turn.agent.raw).withdraw_bubble(UNFINISHED)


class _LiveAnswer:
    """The host draws a bubble only for a call to `response`."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._page, self._since = turn, Page(turn.agent.raw), 0.0
        self._may_be_answer = turn.settings.primary_cascade_enabled and turn.settings.plain_text == "answer"

    def follow(self, text: str) -> None:
        turn, page, self._since = self._turn, self._page, self._since or time.monotonic()
        if not self._may_be_answer or time.monotonic() - self._since < WAIT_SECONDS or partial.may_open_call(text):
            return
        if (tool := partial.tool(text, turn.tools)) or "</think>" in text:
            self._may_be_answer = False
            if tool and tool != stock.RESPONSE:
                page.withdraw_bubble()
        elif page.has_bubble or len(text) > _LEAD or plain_text.unfinished(text) != Fault.ANNOUNCED:
            page.draw_bubble(turn.chat.masked(text))
