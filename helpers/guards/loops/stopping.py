"""End a turn with a reason. The stop takes the place of the next request, and then of that step's tool.

A call to `response` would not stop an agent that has a goal, and an exception would look like a crash.
"""

import time
from dataclasses import dataclass

from ...core.loops.budget import Measure, Spending
from ...core.work import stock
from ...host.history import History
from ...host.model_call import ModelCall
from ...host.page import Page
from ...host.tool_call import Dispatch
from .. import recap
from ..faults import contained
from ..outcomes import Stop
from ..replies import answers, retrying
from ..turn import Turn


@dataclass
class Stopping:
    stop: Stop | None = None
    text: str = ""


def due(turn: Turn) -> Stop | None:
    """Returns the stop that will take the place of the next request."""
    return turn.for_message(Stopping).stop


def shown(turn: Turn) -> Stop | None:
    """Returns the stop that has taken the place of this step's request."""
    return turn.for_step(Stopping).stop


def schedule(turn: Turn, stop: Stop) -> None:
    turn.for_message(Stopping).stop = stop
    turn.effects.record(stop.event)


async def announce(turn: Turn, call: ModelCall) -> Stop | None:
    if not (stop := due(turn)):
        return None
    step, text = turn.for_step(Stopping), _text(turn, stop)
    retrying.finish(turn)
    step.stop, step.text, turn.for_message(Stopping).stop = stop, text, None
    reply = stock.answer_call(text, headline=stock.STOP_HEADLINE).to_json()
    call.answer_with(reply)
    History(turn.agent.raw).replay_next()
    await Page(turn.agent.raw).show(reply)
    return stop


def end_turn(turn: Turn, dispatch: Dispatch) -> Stop | None:
    if stop := shown(turn):
        turn.effects.end_turn(dispatch, turn.for_step(Stopping).text)
    return stop


def _text(turn: Turn, stop: Stop) -> str:
    retry, parts = retrying.current(turn), [stop.notice]
    if retry and (answer := answers.so_far(turn, retry)):
        parts.insert(0, answer)
    if stop.is_models_fault and not turn.settings.hand_over.preset:
        parts.append(turn.agent.prompt("stop.hand_over"))
    with contained("stopping.recap", turn.agent.raw):
        parts.append(_spent(turn))
        if lines := recap.steps(turn):
            parts.append(turn.agent.prompt("stop.last_steps", steps="\n".join(f"- {line}" for line in lines)))
    return "\n\n".join(parts)


def _spent(turn: Turn) -> str:
    spending = turn.top.for_message(Spending)
    counted = "tokens.estimated" if spending.is_estimate else "tokens.reported"
    return turn.agent.prompt(
        "stop.spent",
        requests=spending.requests,
        minutes=f"{spending.amount(Measure.MINUTES, time.monotonic()):.1f}",
        tokens=turn.agent.prompt(counted, tokens=f"{spending.tokens:,}"),
    )
