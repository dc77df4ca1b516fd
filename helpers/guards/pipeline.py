"""From a hook to the guards of its moment, and from their decisions to the executor."""

import contextlib
import inspect
from operator import attrgetter
from typing import Any

from ..host.agent import Agent
from ..store import health
from . import moments
from .acting import executor, watcher
from .decisions import Decisions, Stop
from .faults import contained
from .moments import Moment
from .turn import Turn


async def run(moment: Moment, agent: Any, event: Any = None) -> None:
    with contained(agent, moment.name):
        if not Agent.is_looping(agent) or not getattr(event, "is_main", True):
            return
        turn = Turn(agent)
        passed = turn.step.passed
        if not turn.settings.enabled or turn.settings.watch_only:
            watcher.hide_own_tools(turn, event)
        if not turn.settings.enabled or (moment.follows and (moment.follows not in passed or moment.name in passed)):
            return
        health.saw(moment.name)
        if not await _ask_guards(moment, turn, event):
            passed.add(moment.name)


def run_now(moment: Moment, agent: Any, event: Any = None) -> None:
    """For the host's functions that cannot wait. Nothing at their moments does."""
    with contextlib.suppress(StopIteration):
        run(moment, agent, event).send(None)


async def _ask_guards(moment: Moment, turn: Turn, event: Any) -> bool:
    """Whether a decision ended the moment. A guard that fails is passed over."""
    for guard, switch in moment.guards.items():
        if attrgetter(switch)(turn.settings):
            with contained(turn.agent.raw, f"{guard.__module__.rpartition('.')[2]}.{guard.__name__}"):
                decided = guard(turn, event)
                if await _carry_out(turn, event, await decided if inspect.isawaitable(decided) else decided):
                    return True
    return False


async def _carry_out(turn: Turn, event: Any, decided: Decisions) -> bool:
    act, ends = watcher.carry_out if turn.settings.watch_only else executor.carry_out, False
    for decision in decided if isinstance(decided, tuple) else filter(None, [decided]):
        is_averted = isinstance(decision, Stop) and await _ask_guards(moments.STOP, turn, decision)
        # Asking a model or the user leads to a further decision.
        following = None if is_averted else await act(turn, event, decision)
        ends = await _carry_out(turn, event, following) or decision.ends or ends
    return ends
