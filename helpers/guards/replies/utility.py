"""Ask the utility model to rewrite a call that no reader understands, within its budget."""

import asyncio
import time

from ...core import masking
from ...core.verdict import Call, Fix, Refusal, encodable
from ...host.errors import CONTROL_FLOW
from ...host.model_call import estimate_tokens
from ...review import Reply
from ...settings import read_prompt
from .. import records
from ..turn import Turn

_POLL_SECONDS = 0.05


async def propose(turn: Turn, reply: Reply) -> Call | Refusal | None:
    cascade, monologue = turn.settings.cascade, turn.monologue
    if (
        cascade.mode == "off"
        or monologue.misformats_in_a_row < cascade.trigger
        or monologue.utility_calls_in_a_row >= cascade.max_per_streak
        or monologue.utility_calls >= cascade.max_total_per_chat
    ):
        return None
    monologue.utility_calls += 1
    monologue.utility_calls_in_a_row += 1
    records.count(turn, "cascade_attempts", "cascade_calls")

    masked = masking.hide(reply.text, turn.chat.secrets)
    system, message = read_prompt(cascade.system_prompt_path), encodable(masked.text)
    proposed = await _ask(turn, system, message)
    records.extra_request(turn, estimate_tokens(system + message + proposed))
    taken = await asyncio.to_thread(turn.ladder.take, reply, proposed, Fix.UTILITY, masked)
    records.count(turn, "cascade_repairs" if taken else "cascade_failures")
    return taken


async def _ask(turn: Turn, system: str, message: str) -> str:
    """The model's reply, or "" after a time-out or an error. The host's call has no limit of its own."""
    deadline = time.monotonic() + turn.settings.cascade.timeout_s
    request = asyncio.ensure_future(turn.agent.ask_utility_model(system, message))
    try:
        while not request.done() and (left := deadline - time.monotonic()) > 0:
            await turn.agent.let_user_in()
            await asyncio.wait([request], timeout=min(left, _POLL_SECONDS))
    finally:
        request.cancel()
    if not request.done() or request.cancelled():
        return ""
    error = request.exception()
    if isinstance(error, CONTROL_FLOW):
        raise error
    return "" if error else request.result()
