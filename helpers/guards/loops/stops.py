"""A stop takes the place of the next request, and then of its dispatch.

A `response` call would not stop an agent that has a goal; an exception would look like a crash.
"""

import time

from ...core.loops.budget import Measure
from ...host.model_call import ModelCall
from ...host.run import Caller, RunEnd
from ...host.tool_call import Dispatch
from ...store.entries import TurnEnd
from .. import recap
from ..decisions import CountTurn, Decisions, EndTurn, FailRun, Notify, SayInstead
from ..faults import contained
from ..replies import answers
from ..turn import Turn
from . import breaker_reset


def announce(turn: Turn, call: ModelCall) -> SayInstead | None:
    if not (stop := turn.pending.stop):
        return None
    retry, parts = turn.pending.retry, [stop.notice]
    if retry and retry.partial_answer:
        parts.insert(0, recap.incomplete(turn, retry.partial_answer))
    if stop.is_models_fault and not turn.settings.hand_over.preset:
        parts.append(turn.agent.prompt("stop.hand_over"))
    with contained(turn.agent.raw, "stops.recap"):
        parts.append(_spent(turn))
        if lines := recap.steps(turn):
            parts.append(turn.agent.prompt("stop.last_steps", steps="\n".join(f"- {line}" for line in lines)))
    return SayInstead("\n\n".join(parts))


def end_turn(turn: Turn, dispatch: Dispatch) -> EndTurn | None:
    return EndTurn(turn.step.notice) if turn.step.notice else None


def count_turn(turn: Turn, end: RunEnd) -> CountTurn | None:
    """Our own stop is counted with its event. An error is the model's only if the host's breaker raised it."""
    if not end.has_answer:
        by_breaker = end.has_failed and turn.for_step(breaker_reset.Unusable).count and not turn.pending.stop
        return CountTurn(TurnEnd.STOPPED) if by_breaker else None
    called_tool = turn.for_message(recap.Tried).called_tool
    return None if turn.step.stop else CountTurn(TurnEnd.ANSWERED if called_tool else TurnEnd.WITHOUT_TOOL)


def report(turn: Turn, end: RunEnd) -> Decisions:
    """To a program, any text that is returned is a success."""
    stop, announced = turn.step.stop, turn.for_step(answers.Announced).text
    if not (stop or announced) or not end.has_answer or turn.superiors:
        return None
    is_persons = end.caller is Caller.PERSON
    if is_persons and (turn.chat.open_pages or not stop):
        return None
    reason = turn.screen.text(stop.record.note if stop else f"the model announced a step and made no call: {announced}")
    notify = Notify(f"A turn was stopped in the chat {turn.screen.title(turn.chat.name)}: {reason}")
    if is_persons or not turn.settings.stop_is_failure:
        return notify
    return FailRun(f"Misformat Guard stopped this turn: {reason}"), notify


def _spent(turn: Turn) -> str:
    spending = turn.spending
    counted = "tokens.estimated" if spending.is_estimate else "tokens.reported"
    return turn.agent.prompt(
        "stop.spent",
        requests=spending.requests,
        minutes=f"{spending.amount(Measure.MINUTES, time.monotonic()):.1f}",
        tokens=turn.agent.prompt(counted, tokens=f"{spending.tokens:,}"),
    )
