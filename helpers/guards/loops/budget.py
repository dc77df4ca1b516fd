"""Cap a run: how deep it delegates, and the requests, minutes and tokens that one message may cost."""

import time

from ...core.calls import batches
from ...core.loops.budget import Measure
from ...host import family
from ...host.model_call import ModelCall
from ...host.page import Line
from ...host.tool_call import ToolCall
from ...store.entries import EventKind
from .. import records
from ..boundary import hook
from ..replies import breaker
from ..state import Stop, StopKind
from ..turn import Turn

_ONLY_DELEGATED = "a subordinate was stopped while it only passed the task on"


def _limits(turn: Turn) -> dict[Measure, float]:
    budget = turn.settings.budget
    return {
        Measure.REQUESTS: budget.max_requests,
        Measure.MINUTES: budget.max_minutes,
        Measure.TOKENS: budget.max_tokens,
    }


def _owner(turn: Turn) -> Turn:
    """The limits are those of the agent that has the user's message: a subordinate's profile cannot raise them."""
    return Turn(family.chain(turn.agent.raw)[-1])


def has_room(turn: Turn) -> bool:
    return turn.spending.exhausted(_limits(_owner(turn)), time.monotonic()) is None


@hook()
def look_ahead(turn: Turn) -> None:
    limits, spending, now, monologue = _limits(_owner(turn)), turn.spending, time.monotonic(), turn.monologue
    if monologue.stop:
        return
    if measure := spending.exhausted(limits, now):
        limit = f"{limits[measure]:,.10g}"
        monologue.stop = Stop(StopKind.BUDGET, {"limit": limit, "measure": measure})
        records.event(turn, EventKind.BUDGET, "stopped", f"the budget of {limit} {measure} was spent", "budget_stops")
    elif not monologue.told_of_budget and (measure := spending.nearly_exhausted(limits, now)):
        monologue.told_of_budget = True
        line = Line("Budget nearly spent: the model was told to wrap up", f"The budget of {measure} is nearly spent.")
        turn.warn_model(turn.agent.prompt("budget.warning", measure=measure), line)


@hook()
def count_request(turn: Turn, call: ModelCall) -> None:
    if call.is_main and not turn.step.stop_notice:
        begin_request(turn)


def begin_request(turn: Turn) -> None:
    spending = turn.spending
    spending.started = spending.started if spending.requests else time.monotonic()
    spending.requests += 1


@hook()
def count_tokens(turn: Turn, call: ModelCall) -> None:
    if call.is_main and not turn.step.stop_notice:
        stream = turn.step.stream
        reported = call.reported_tokens or (stream.whole.tokens if stream else 0)
        add_tokens(turn, call, stream.reasoning.text + stream.reply.text if stream else "", reported)
        if stream and stream.whole.tokens and not turn.spending.is_estimate:
            turn.spending.is_estimate = stream.whole.tokens_may_be_estimate
        turn.step.tokens = turn.spending.last_tokens


def add_tokens(turn: Turn, call: ModelCall, written: str, reported: int = 0) -> None:
    spending = turn.spending
    spending.last_tokens = reported or call.estimated_tokens(turn.agent.raw, written)
    spending.tokens += spending.last_tokens
    spending.is_estimate = spending.is_estimate or not reported


@hook()
def check_depth(turn: Turn, call: ToolCall) -> None:
    """A delegation inside `parallel` passes no hook of its own, so the whole batch is refused."""
    if not batches.delegates(call.name, call.args):
        return
    limit = _owner(turn).settings.budget.max_depth
    depth, deepest = family.depth(turn.agent.raw), turn.spending.deepest
    is_too_deep = bool(limit) and depth >= limit
    if is_too_deep or (deepest is not None and depth >= deepest):
        why = f"the limit of {limit} levels of subordinates is reached" if is_too_deep else _ONLY_DELEGATED
        line = Line("Not delegated: too many levels of subordinates", f"Not delegated: {why}.")
        call.answer_with(
            turn.agent.prompt("budget.too_deep" if is_too_deep else "budget.passed_on", limit=limit), line.text
        )
        turn.step.call_refused = True
        breaker.count_refused_call(turn, why)
        turn.page.warn(line)
        records.count(turn, "depth_refusals")
        records.blocked(turn, why)
