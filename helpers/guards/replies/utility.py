"""Have the utility model rewrite a call that no reader understands, within its budget."""

import asyncio
from dataclasses import dataclass, replace

from ...core import masking, proposal
from ...core.verdict import Call, Fix, Refusal, encodable
from ...settings import read_prompt
from ..decisions import Accept, AskAgain, Judged, Propose
from ..turn import Turn
from . import refusal


@dataclass
class Tries:
    misformats_in_a_row: int = 0
    in_a_row: int = 0
    total: int = 0


def propose(turn: Turn, judged: Judged, in_history: bool = False) -> Propose | None:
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
    masked = masking.hide(judged.reply.text, turn.chat.secrets)

    async def check(proposed: str) -> Accept | AskAgain | None:
        taken = await asyncio.to_thread(turn.ladder.take, judged.reply, proposed, Fix.UTILITY, masked)
        return refusal.decide(turn, replace(judged, verdict=taken, proposed=proposed), in_history) if taken else None

    system = read_prompt(cascade.system_prompt_path)
    return Propose(system, encodable(masked.text), check, refusal.decide(turn, judged, in_history))
