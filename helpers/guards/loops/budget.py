"""Cap the requests, minutes and tokens that one message from the user may cost, across all subordinates."""

import time
from dataclasses import dataclass

from ... import cases
from ...core.loops.budget import Measure, Spending
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...store.entries import EventKind
from ..outcomes import Event, Stop
from ..replies import streaming
from ..turn import Turn
from . import stopping


@dataclass
class Warned:
    was_warned: bool = False


def spending(turn: Turn) -> Spending:
    return turn.top.for_message(Spending)


def exhausted(turn: Turn) -> Measure | None:
    return spending(turn).exhausted(_limits(turn), time.monotonic())


def look_ahead(turn: Turn, event: None) -> Stop | None:
    """Stops the turn if a budget is spent, and tells the model once to wrap up shortly before that."""
    limits, now, warned = _limits(turn), time.monotonic(), turn.for_message(Warned)
    if measure := exhausted(turn):
        limit = f"{limits[measure]:,.10g}"
        case = cases.limit(f"budget.max_{measure}", limits[measure], spending(turn).amount(measure, now))
        stopped = Event(EventKind.BUDGET, "stopped", f"the budget of {limit} {measure} was spent", case, "budget_stops")
        return Stop(turn.agent.prompt("stop.budget", limit=limit, measure=measure), stopped, is_models_fault=False)
    if not warned.was_warned and not stopping.due(turn) and (measure := spending(turn).nearly_exhausted(limits, now)):
        warned.was_warned, text = True, f"The budget of {measure} is nearly spent."
        notice = Notice("Budget nearly spent: the model was told to wrap up", text)
        turn.effects.warn_model(turn.agent.prompt("budget.warning", measure=measure), notice)
    return None


def count_request(turn: Turn, call: ModelCall) -> None:
    spending(turn).begin_request(time.monotonic())


def count_tokens(turn: Turn, call: ModelCall) -> None:
    stream, spent = streaming.current(turn), spending(turn)
    reported = call.reported_tokens or (stream.whole.report.tokens if stream else 0)
    written = stream.reasoning.text + stream.reply.text if stream else ""
    spent.last_tokens = reported or call.estimated_tokens(turn.agent.raw, written)
    is_estimate = spent.is_estimate or not reported or bool(stream and stream.whole.tokens_may_be_estimate)
    spent.add_tokens(spent.last_tokens, is_estimate)
    turn.effects.note_cost(spent.last_tokens)


def _limits(turn: Turn) -> dict[Measure, float]:
    """Reads the top agent's settings, so that a subordinate's profile cannot raise a limit."""
    return {measure: getattr(turn.top.settings.budget, f"max_{measure}") for measure in Measure}
