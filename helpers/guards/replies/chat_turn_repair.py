"""Judge each reply before the host dispatches it."""

import asyncio
from dataclasses import replace

from ...core.parsing import strict
from ...core.verdict import Cause
from ...host.chat_model import Request
from ...host.model_call import ModelCall
from ...review import Reply
from ..decisions import CloseStream, Decisions, Judged, ReadToEnd
from ..turn import Turn
from . import continuation, editor_listings, habits, refusal, text_around_call, utility


def read_to_end(turn: Turn, request: Request) -> ReadToEnd:
    return ReadToEnd()


def close_stream(turn: Turn, call: ModelCall) -> CloseStream:
    return CloseStream()


async def judge(turn: Turn, call: ModelCall) -> Decisions:
    if not (result := call.text_result):
        return None
    stream = turn.step.stream
    reply = stream.as_read(result) if stream else Reply(result.text, result.reasoning, result.is_cut_off)
    judged = await read(turn, reply)
    return (
        utility.propose(turn, judged)
        or continuation.go_on(turn, judged)
        or await text_around_call.settle(turn, judged)
        or refusal.decide(turn, judged)
    )


async def read(turn: Turn, reply: Reply) -> Judged:
    reply = replace(reply, was_told_of_several=habits.has_made(turn, Cause.SEVERAL))
    reply = replace(reply, answers=turn.last_refusal, listings=editor_listings.named_in(turn, reply.text))
    if strict.parsed(reply.text) is None:
        reply = replace(reply, earlier=turn.agent.texts_shown)
    return Judged(reply, await asyncio.to_thread(turn.ladder.read, reply))
