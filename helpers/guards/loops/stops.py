"""A stop takes the place of the next request, and then of its dispatch.

A `response` call would not stop an agent that has a goal; an exception would look like a crash.
"""

import time

from ...core.loops.budget import Measure
from ...host.model_call import ModelCall
from ...host.tool_call import Dispatch
from .. import recap
from ..decisions import EndTurn, SayInstead
from ..faults import contained
from ..turn import Turn


def announce(turn: Turn, call: ModelCall) -> SayInstead | None:
    if not (stop := turn.pending.stop):
        return None
    retry, parts = turn.pending.retry, [stop.notice]
    if retry and retry.partial_answer:
        parts.insert(0, recap.incomplete(turn, retry.partial_answer))
    with contained(turn.agent.raw, "stops.recap"):
        parts.append(_spent(turn))
        if lines := recap.steps(turn):
            parts.append(turn.agent.prompt("stop.last_steps", steps="\n".join(f"- {line}" for line in lines)))
    return SayInstead("\n\n".join(parts))


def end_turn(turn: Turn, dispatch: Dispatch) -> EndTurn | None:
    return EndTurn(turn.step.notice) if turn.step.notice else None


def _spent(turn: Turn) -> str:
    spending = turn.spending
    counted = "tokens.estimated" if spending.is_estimate else "tokens.reported"
    return turn.agent.prompt(
        "stop.spent",
        requests=spending.requests,
        minutes=f"{spending.amount(Measure.MINUTES, time.monotonic()):.1f}",
        tokens=turn.agent.prompt(counted, tokens=f"{spending.tokens:,}"),
    )
