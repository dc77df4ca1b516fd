"""Check a provider's own function calls. Their text is the provider's, so there is only the fit to the tool."""

import asyncio
from dataclasses import replace

from ...core.verdict import Call, Refusal
from ...host.model_call import ModelCall
from ...review import Reply, explain
from .. import records
from ..boundary import async_hook
from ..turn import Turn
from . import refusal


@async_hook(lambda settings: settings.primary_cascade_enabled)
async def check(turn: Turn, model_call: ModelCall) -> None:
    result = model_call.native_result if model_call.is_main else None
    if result is None:
        return
    turn.step.is_native, turn.step.model = True, result.model
    natives, reply = result.calls, Reply("", answers=turn.monologue.last_refusal)
    verdicts = await asyncio.to_thread(lambda: [turn.ladder.check(reply, native.call) for native in natives])
    if any(
        isinstance(verdict, Call) and reply.answers and reply.answers.asks_once and reply.repeats(verdict)
        for verdict in verdicts
    ):
        # The batch was sent again after a question, so it is meant as it is.
        verdicts = [
            turn.ladder.check(Reply("", answers=each), native.call) if isinstance(each, Refusal) else each
            for native, each in zip(natives, verdicts, strict=True)
        ]
    calls = [verdict for verdict in verdicts if isinstance(verdict, Call)]
    for native, verdict in zip(natives, verdicts, strict=True):
        # None of them runs: a later call may rest on the one that is refused.
        if isinstance(verdict, Refusal):
            refusal.refuse(turn, native.call.to_json(), verdict)
            model_call.retry()
            return
    refusal.settle(turn)
    for native, call in zip(natives, calls, strict=True):
        records.reply(turn, native.call.to_json(), call)
        if call.fixes:
            native.rewrite(call)
    # The host compares only the text beside the calls, which may be the same for different ones.
    sent = "".join(call.to_json() for call in calls)
    if sent != turn.monologue.last_reply:
        turn.history.allow_repeat()
    turn.monologue.last_reply = sent
    if repaired := [call for call in calls if call.fixes]:
        result.refresh_text()
        fixes = frozenset().union(*(call.fixes for call in repaired))
        turn.page.set_step(turn.chat.masked(result.text), explain(replace(repaired[0], fixes=fixes)))
