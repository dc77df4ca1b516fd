"""Show a plain-text answer while it streams, and leave no half answer behind."""

import asyncio
import re
import time

from ...core import partial
from ...core.calls import stock
from ...core.prose import plain_text
from ...core.verdict import Fault
from ...host.page import Line
from ..boundary import contained
from ..turn import Turn

UNFINISHED = Line("Answer withdrawn: it was not finished", "The answer broke off, so it was withdrawn.")
WAIT_SECONDS = 1.0
"""A sentence before a call is over by then, and would only flash up."""
_LEAD = 300
_OPENS_AS_CALL = re.compile(r"\s*+(?:(?:```|~~~)\w*+\s*+)?(?:[{\[<]|\Z)")


class LiveAnswer:
    """The host draws a bubble only for a call to `response`."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._since = turn, 0.0
        self._may_be_answer = turn.settings.primary_cascade_enabled and turn.settings.plain_text == "answer"

    def follow(self, text: str) -> None:
        turn, self._since = self._turn, self._since or time.monotonic()
        if not self._may_be_answer or time.monotonic() - self._since < WAIT_SECONDS or _OPENS_AS_CALL.match(text):
            return
        if (tool := partial.tool(text, turn.tools)) or "</think>" in text:
            self._may_be_answer = False
            if tool and tool != stock.RESPONSE:
                turn.page.withdraw_bubble()
        elif turn.page.has_bubble or len(text) > _LEAD or plain_text.unfinished(text) != Fault.ANNOUNCED:
            turn.page.draw_bubble(turn.chat.masked(text))


def withdraw_on_cancel(turn: Turn) -> None:
    """A nudge cancels the agent's task, and no hook fires."""

    def withdraw(task: "asyncio.Task[object]") -> None:
        with contained(turn.agent.raw, "bubbles.withdraw_on_cancel"):
            if task.cancelled() and turn.page.has_unfinished_bubble:
                turn.page.withdraw_bubble(UNFINISHED)

    if not turn.monologue.watches_for_cancel and (task := asyncio.current_task()):
        turn.monologue.watches_for_cancel = True
        task.add_done_callback(withdraw)
