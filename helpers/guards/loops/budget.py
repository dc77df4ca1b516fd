"""Cap the requests, minutes and tokens that one message may cost."""

import time
from dataclasses import dataclass

from ... import cases
from ...host.lines import Line
from ...host.model_call import ModelCall
from ...store.entries import EventKind
from ..decisions import Record, Stop, Warn
from ..turn import Turn


@dataclass
class Told:
    is_told: bool = False


def look_ahead(turn: Turn, event: None) -> Stop | Warn | None:
    limits, spending, now, told = turn.limits, turn.spending, time.monotonic(), turn.for_message(Told)
    if measure := spending.exhausted(limits, now):
        limit = f"{limits[measure]:,.10g}"
        case = cases.limit(f"budget.max_{measure}", limits[measure], spending.amount(measure, now))
        record = Record(EventKind.BUDGET, "stopped", f"the budget of {limit} {measure} was spent", case, "budget_stops")
        return Stop(turn.agent.prompt("stop.budget", limit=limit, measure=measure), record, is_models_fault=False)
    if told.is_told or not (measure := spending.nearly_exhausted(limits, now)):
        return None
    told.is_told = True
    line = Line("Budget nearly spent: the model was told to wrap up", f"The budget of {measure} is nearly spent.")
    return Warn(turn.agent.prompt("budget.warning", measure=measure), line)


def count_request(turn: Turn, call: ModelCall) -> None:
    turn.spending.begin_request(time.monotonic())


def count_tokens(turn: Turn, call: ModelCall) -> None:
    stream, spending = turn.step.stream, turn.spending
    reported = call.reported_tokens or (stream.whole.tokens if stream else 0)
    written = stream.reasoning.text + stream.reply.text if stream else ""
    spending.last_tokens = reported or call.estimated_tokens(turn.agent.raw, written)
    is_estimate = spending.is_estimate or not reported or bool(stream and stream.whole.tokens_may_be_estimate)
    spending.add_tokens(spending.last_tokens, is_estimate)
