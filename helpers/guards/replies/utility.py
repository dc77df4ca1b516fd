"""Ask the utility model to rewrite a call that no reader understands, within its budget."""

import asyncio
import time
from dataclasses import replace

from ...core import masking
from ...core.verdict import Call, Fix
from ...host.errors import CONTROL_FLOW
from ...review import Reply
from ...settings import read_prompt
from .. import records
from ..turn import Turn

_POLL_SECONDS = 0.05


async def propose(turn: Turn, reply: str) -> Call | None:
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

    masked = turn.chat.masked(reply)
    proposed = await _ask(turn, read_prompt(cascade.system_prompt_path), masked)
    call = await asyncio.to_thread(turn.ladder.take, Reply(masked), proposed, Fix.UTILITY)
    records.count(turn, "cascade_repairs" if call else "cascade_failures")
    if call is None:
        return None
    typed = {key: value for key, value in turn.chat.secrets.items() if masking.placeholder(key) not in reply}
    return replace(call, args=masking.unmask_nested(call.args, typed))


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
