"""The safety net: judge a reply that reaches the tools unjudged, or changed."""

from ...core.judge import strict_call
from ...host.tool_call import Dispatch
from ...review import Reply
from ..decisions import Decisions, Rewrite
from ..turn import Turn
from . import chat_turn_repair, refusal, utility


async def judge(turn: Turn, dispatch: Dispatch) -> Decisions:
    raw, accepted = dispatch.reply, turn.step.accepted
    if raw is None or (accepted and raw == accepted.clean):
        return None
    if accepted and (call := strict_call(raw, turn.tools)) and not call.fixes:
        # Another plugin has laid our JSON out afresh, perhaps with escapes that the host misreads.
        return Rewrite(call.to_json())
    judged = await chat_turn_repair.read(turn, Reply(raw))
    return utility.propose(turn, judged, in_history=True) or refusal.decide(turn, judged, in_history=True)
