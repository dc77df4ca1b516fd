"""What really happened in a turn, going by the results and answers that the chat has saved."""

import re
from enum import StrEnum

from ...core.loops import results
from ...core.verdict import Answer, Call, Cause, Fix, reasons
from ...core.work import stock
from ...core.work.undone import UndoneWork
from .bare_host import Fate
from .judging import Judged
from .saved_chats import SavedStep, SavedTurn
from .saved_log import says_unread

_NOT_RUN = re.compile(r"Not run\b")
_DAMAGING = {
    *(Fix.QUOTES, Fix.BACKSLASH, Fix.ARGUMENT_NAME, Fix.LINE_NUMBERS),
    *(Cause.CUT_OFF, Cause.AMBIGUOUS, Cause.BACKSLASH, Cause.SUSPECT, Cause.DEGENERATE),
}
"""The fixes and causes which show that the host, left alone, runs something other than what was meant."""


class Ending(StrEnum):
    ANSWERED = "answered"
    DIED = "died"
    """The last reply led to no action, no answer and no message that says why."""
    UNFINISHED = "unfinished"
    """The user or a guard stopped it, the host showed an error, or the record ends while it was at work."""


def ending(turn: SavedTurn, last: Judged) -> Ending:
    """Returns how the turn really ended, given its last reply."""
    step = last.step
    if step.result is not None:
        return Ending.UNFINISHED
    # The log shows no answers of subordinates, and drops its oldest items.
    may_be_unlogged = turn.agent > 0 or step.logged is None
    is_answer = last.tool == stock.RESPONSE or (turn.agent > 0 and isinstance(last.verdict, Answer))
    if step.warning is None and (step.was_shown or (is_answer and (may_be_unlogged or last.fate != Fate.DROPPED))):
        return Ending.ANSWERED
    if turn.was_ended_by_other or (step.logged and step.logged.had_error):
        return Ending.UNFINISHED
    return Ending.UNFINISHED if step.warning is None and _may_have_started(last) else Ending.DIED


def _may_have_started(judged: Judged) -> bool:
    """Tells whether a tool may have been at work when the record ended. Older hosts ran calls that v2.6 drops."""
    step = judged.step
    if judged.fate != Fate.DROPPED or step.sent != step.stored:
        return True
    return step.logged.result is not None if step.logged else isinstance(judged.verdict, Call)


def ran(step: SavedStep) -> bool:
    """Tells whether a tool gave a result, rather than the host or this plugin answering in its place."""
    return step.result is not None and not _NOT_RUN.match(step.result) and not results.says_unknown_tool(step.result)


def was_unread(step: SavedStep) -> bool:
    """Tells whether the model was warned that its reply could not be used."""
    return step.result is None and says_unread(step.warning or "")


def ran_damaged(judged: Judged) -> bool:
    """Tells whether a call ran while history still has its fault, so that nothing had mended it."""
    step = judged.step
    is_as_sent = step.stored == step.sent and not step.repair_note
    return ran(step) and is_as_sent and not _DAMAGING.isdisjoint(reasons(judged.verdict))


def was_swallowed(judged: Judged) -> bool:
    """Tells whether the reply's command never ran because the terminal was busy."""
    return judged.call is not None and results.says_terminal_busy(judged.call.args, judged.step.result or "")


def undone_work(steps: list[Judged]) -> UndoneWork:
    """Returns the work that the steps of one turn tried, did not do, and did not make good later."""
    work = UndoneWork()
    for each in steps:
        step, call = each.step, each.call or Call(each.tool or "", {})
        if not call.name:
            continue
        if ran(step):
            work.ran(call, step.result or "")
        elif step.result is not None or was_unread(step):
            work.not_run(call, "")
        # A repeated reply is not run again, but its first copy has been noted.
        elif step.warning is not None and not results.says_repeated(step.warning):
            work.ran(call, step.warning, raised=True)
    return work
