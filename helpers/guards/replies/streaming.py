"""Listen to a reply as it streams: watch for loops, show a plain answer while it comes, and leave no half answer."""

import asyncio
import functools
import time
from dataclasses import dataclass, replace

from ...core.replies import partial, stream_end
from ...core.replies.prose import plain_text
from ...core.replies.reading import strict_call
from ...core.replies.reply import Reply
from ...core.verdict import Fault
from ...core.work import stock
from ...host.chat_model import Request
from ...host.model_call import LIMIT_OR_FILTER, ModelCall, TextResult, reply_of
from ...host.page import UNFINISHED, Page
from ...host.stream import Listener, Stream
from ...store import health
from ..faults import contained
from ..turn import Turn
from . import answers

WAIT_SECONDS = 1.0
"""Plain text is shown only after so long. A sentence before a call is over by then, and would only flash up."""
_LEAD = 300


@dataclass
class Listening:
    stream: Stream | None = None


@dataclass
class Streams:
    unchecked: int = 0
    """The streams since `looping_text.check_reply` last looked at one."""
    watches_task: bool = False


def current(turn: Turn) -> Stream | None:
    return turn.for_step(Listening).stream


def as_read(turn: Turn, result: TextResult) -> Reply:
    """Returns the reply with all that the stream brought, which may be more than the host was handed."""
    stream = current(turn)
    reply = stream.as_read(result) if stream else reply_of(result.text, result.reasoning, result.finish_reason)
    return replace(reply, host_asks_again=result.host_would_ask_again)


def listen(turn: Turn, call: ModelCall) -> None:
    if health.has_stepped_aside("reply"):
        return
    settings, streams = turn.settings, turn.for_message(Streams)
    streams.unchecked += 1

    def is_call(text: str) -> bool:
        found = strict_call(text, turn.tools)
        return found is not None and found.name != stock.NATIVE_BATCH

    listener = Listener(
        # Somebody may have asked for the repetition that the model now sends again.
        lambda: turn.reviewer.watch(spare_answers=answers.has_looped(turn)),
        is_call if settings.primary_cascade_enabled or settings.process_tools_fallback else None,
        # Only the refusal that follows a cut is counted. If that failed once, cutting again would loop without end.
        may_cut=streams.unchecked == 1,
        coalesces=settings.stream_coalescing,
    )
    stream = turn.for_step(Listening).stream = turn.effects.listen(call, listener, _LiveAnswer(turn).follow)
    if stream and not streams.watches_task and (task := asyncio.current_task()):
        streams.watches_task = True
        task.add_done_callback(functools.partial(_withdraw_if_cancelled, Page(turn.agent.raw)))


def read_to_end(turn: Turn, request: Request) -> None:
    if stream := current(turn):
        stream.whole.attach(request)


def take_cut_reply(turn: Turn, call: ModelCall) -> None:
    """Makes a reply of what had streamed, where the host raises for a cut. The turn would die with a traceback."""
    if (stream := current(turn)) and call.broke_at_cut:
        call.answer_with(stream_end.left_open(stream.reply.text), stream.reasoning.text)
        stream.whole.report.finish_reason = LIMIT_OR_FILTER


async def close(turn: Turn, call: ModelCall) -> None:
    if stream := current(turn):
        await stream.close(call)
        if not stream.cause and (call.broke or call.was_interrupted):
            Page(turn.agent.raw).withdraw_bubble(UNFINISHED)


@contained("streaming.withdraw")
def _withdraw_if_cancelled(page: Page, task: "asyncio.Task[object]") -> None:
    """Withdraws half an answer after a nudge, which cancels the agent's task without firing any hook."""
    if task.cancelled() and page.has_unfinished_bubble:
        page.withdraw_bubble(UNFINISHED)


class _LiveAnswer:
    """Draws plain text as it comes. The host draws a bubble only for a call to `response`."""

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
