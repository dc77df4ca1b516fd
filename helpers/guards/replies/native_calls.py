"""Check a provider's own function calls. Their text is the provider's, so there is only the fit to the tool."""

import asyncio

from ...core.verdict import Call, Refusal
from ...host.model_call import ModelCall
from ...review import Reply
from ..decisions import AcceptNative, Decisions, Judged
from ..turn import Turn
from . import editor_listings, refusal


async def check(turn: Turn, model_call: ModelCall) -> Decisions:
    if not (result := model_call.native_result):
        return None
    calls, asked = [native.call for native in result.calls], turn.last_refusal

    def judge(call: Call, answers: Refusal | None) -> Judged:
        reply = Reply(call.to_json(), answers=answers, listings=editor_listings.named_in(turn, call.to_json()))
        return Judged(reply, turn.ladder.check(reply, call), is_native=True)

    batch = await asyncio.to_thread(lambda: [judge(call, asked) for call in calls])
    if asked and asked.asks_once and any(isinstance(j.verdict, Call) and j.reply.repeats(j.verdict) for j in batch):
        # The batch was sent again after a question, so it is meant as it is.
        pairs = zip(calls, batch, strict=True)
        batch = [judge(call, each.verdict) if isinstance(each.verdict, Refusal) else each for call, each in pairs]
    # None of them runs: a later call may rest on the one that is refused.
    refused = next((each for each in batch if isinstance(each.verdict, Refusal)), None)
    return refusal.decide(turn, refused) if refused else AcceptNative(tuple(batch))
