"""Have the utility model rewrite a call that no reader understands, within its budget."""

import asyncio
from dataclasses import dataclass, replace

from ...core.replies import masking, proposal
from ...core.verdict import Call, Fix, Refusal, encodable
from ...host.model_call import estimate_tokens
from ...settings import read_prompt
from ..outcomes import JudgedReply
from ..turn import Turn


@dataclass
class Tries:
    misformats_in_a_row: int = 0
    in_a_row: int = 0
    total: int = 0


async def mend(turn: Turn, judged: JudgedReply) -> JudgedReply | None:
    """Returns None if the utility model was not asked, or if its repair was not faithful to the reply."""
    cascade, tries, verdict = turn.settings.cascade, turn.for_message(Tries), judged.verdict
    if isinstance(verdict, Refusal) or (isinstance(verdict, Call) and Fix.JSON_REPAIR in verdict.fixes):
        tries.misformats_in_a_row += 1
    else:
        tries.misformats_in_a_row = tries.in_a_row = 0
    if (
        not proposal.is_wanted(judged.reply.text, verdict)
        or cascade.mode == "off"
        or tries.misformats_in_a_row < cascade.trigger
        or tries.in_a_row >= cascade.max_per_streak
        or tries.total >= cascade.max_total_per_chat
    ):
        return None
    tries.total, tries.in_a_row = tries.total + 1, tries.in_a_row + 1
    masked, system = masking.hide(judged.reply.text, turn.chat.secrets), read_prompt(cascade.system_prompt_path)
    turn.effects.count("cascade_attempts", "cascade_calls")
    proposed = await turn.agent.ask_utility_model(system, encodable(masked.text), cascade.timeout_s)
    turn.effects.count_extra_request(estimate_tokens(system + masked.text + proposed))
    taken = await asyncio.to_thread(turn.reviewer.take, judged.reply, proposed, Fix.UTILITY, masked)
    turn.effects.count("cascade_repairs" if taken else "cascade_failures")
    return replace(judged, verdict=taken, proposed=proposed) if taken else None
