"""Cap how deep a run delegates."""

from dataclasses import dataclass

from ... import cases
from ...core.work import stock
from ...core.work.journal import Entry
from ...host import family
from ...host.notices import Notice
from ...host.tool_call import ToolCall
from .. import recap
from ..outcomes import Block, Stop
from ..turn import Turn
from ..work import journaling

_ONLY_DELEGATED = "a subordinate was stopped while it only passed the task on"


@dataclass
class Delegation:
    deepest: int | None = None
    """From this depth on, no agent may delegate: else each level would try every level below it again."""


def check(turn: Turn, call: ToolCall) -> Block | None:
    """Blocks a delegation that goes too deep. One inside `parallel` passes no hook, so its whole batch is blocked."""
    if not (entry := journaling.current(turn)) or not _delegates(entry):
        return None
    limit, deepest = turn.top.settings.budget.max_depth, turn.top.for_message(Delegation).deepest
    depth = family.depth(turn.agent.raw)
    if limit and depth >= limit:
        why, prompt = f"the limit of {limit} levels of subordinates is reached", "budget.too_deep"
        case = cases.limit("budget.max_depth", limit, depth)
    elif deepest is not None and depth >= deepest:
        why, prompt, case = _ONLY_DELEGATED, "budget.passed_on", cases.limit(_ONLY_DELEGATED, deepest, depth)
    else:
        return None
    notice = Notice("Not delegated: the agent must do this itself", f"Not delegated: {why}.")
    turn.effects.warn_user(notice)
    turn.effects.count("depth_refusals")
    return Block(turn.agent.prompt(prompt, limit=limit), notice.text, why, case)


def close_level(turn: Turn, stop: Stop) -> None:
    """Forbids further delegation from the level above, if this subordinate was stopped while it only delegated."""
    if turn.superiors and any(map(_delegates, recap.tried(turn)[-1:])):
        turn.top.for_message(Delegation).deepest = family.depth(turn.superiors[0].agent.raw)


def _delegates(entry: Entry) -> bool:
    return any(each.tool == stock.SUBORDINATE for each in entry.action.parts)
