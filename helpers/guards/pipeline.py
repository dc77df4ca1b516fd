"""Run the guards of a moment, and carry out the outcome that one of them returns."""

import inspect
from collections.abc import Iterator
from typing import Any

from ..host import questions
from ..host.agent import Agent
from ..host.history import History
from ..host.notices import Decision
from ..host.page import Page
from ..store import health
from . import moments, stepping_aside, watching
from .faults import contained
from .loops import hand_over, stopping
from .moments import Guard, Moment
from .outcomes import Accept, AskAgain, AskUser, Block, Outcome, Resend, Stop
from .replies import accepting, retrying
from .turn import Turn


async def run(moment: Moment, agent: Any, event: Any = None) -> None:
    """Asks each guard in turn. An accepted reply goes on to the later ones; any other outcome ends the moment."""
    with contained(moment.name, agent):
        if not (turn := _begin(moment, agent, event)):
            return
        for name, guard in _guards(moment, turn):
            with contained(name, agent):
                outcome = await found if inspect.isawaitable(found := guard(turn, event)) else found
                if isinstance(outcome, AskUser):
                    outcome = outcome.then(await _ask_user(turn, outcome))
                if outcome:
                    await _carry_out(turn, event, outcome)
                    if not isinstance(outcome, Accept):
                        return
        turn.step.passed.add(moment.name)


def run_sync(moment: Moment, agent: Any, event: Any = None) -> None:
    """Does the same for the host's functions that cannot wait."""
    with contained(moment.name, agent):
        if turn := _begin(moment, agent, event):
            _ask_sync(moment, turn, event)


def _begin(moment: Moment, agent: Any, event: Any) -> Turn | None:
    """Returns None if the guards are to stay out of this call."""
    if not Agent.is_looping(agent) or not getattr(event, "is_main", True) or stepping_aside.is_unable_to_work(agent):
        return None
    turn = Turn(agent)
    turn.step.seen.add(moment.name)
    if not turn.settings.enabled or turn.settings.watch_only:
        watching.hide_own_tools(turn, event)
    passed = turn.step.passed
    if not turn.settings.enabled or (moment.follows and (moment.follows not in passed or moment.name in passed)):
        return None
    health.saw(moment.name)
    return turn


def _guards(moment: Moment, turn: Turn) -> Iterator[tuple[str, Guard]]:
    for guard, switch in moment.guards.items():
        if turn.settings.value(switch):
            yield f"{guard.__module__.rpartition('.')[2]}.{guard.__name__}", guard


def _ask_sync(moment: Moment, turn: Turn, event: Any) -> None:
    for name, guard in _guards(moment, turn):
        with contained(name, turn.agent.raw):
            if outcome := guard(turn, event):
                if not isinstance(outcome, Stop):
                    raise TypeError(f"a guard at the moment {moment.name} can neither wait nor do more than stop")
                _stop(turn, outcome)
                break


async def _ask_user(turn: Turn, asking: AskUser) -> Decision:
    """Puts the question to the user. One that cannot be put counts as unanswered, so nothing runs."""
    if not turn.settings.watch_only:
        with contained("questions.ask", turn.agent.raw):
            return await questions.ask(turn.agent, asking.question, turn.settings.degeneracy.ask_seconds)
    return Decision.NOBODY


async def _carry_out(turn: Turn, event: Any, outcome: Outcome) -> None:
    page = Page(turn.agent.raw)
    match outcome:
        case Stop():
            _stop(turn, outcome)
        case _ if turn.settings.watch_only:
            watching.record(turn, event, outcome)
        case Accept(replies):
            await accepting.accept(turn, event, replies)
        case AskAgain():
            event.retry()
            retrying.keep_back(turn, event, outcome)
            _ask_sync(moments.REFUSED, turn, outcome)
            if outcome.stop:
                _stop(turn, outcome.stop)
            retrying.add_warning(turn)
        case Resend(notice, stop):
            page.close_step_unused("")
            page.withdraw_bubble()
            if notice:
                page.tell(notice)
            if stop:
                _stop(turn, stop)
            event.retry()
        case Block():
            event.answer_with(outcome.result, outcome.shown, outcome)
            History(turn.agent.raw).allow_repeat()
            page.withdraw_bubble()
            # A refusal has been recorded with its reply.
            if not outcome.refusal:
                turn.effects.record_blocked(outcome.reason, outcome.case)


def _stop(turn: Turn, stop: Stop) -> None:
    """Schedules a stop, unless another preset can take over instead. Every stop passes here."""
    if turn.settings.watch_only:
        watching.record(turn, None, stop)
    elif not stopping.due(turn) and not stopping.shown(turn):
        with contained("hand_over.instead_of_stop", turn.agent.raw):
            if hand_over.instead_of_stop(turn, stop):
                return
        _ask_sync(moments.STOP, turn, stop)
        stopping.schedule(turn, stop)
