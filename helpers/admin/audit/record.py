"""What really happened in a turn, going by the results and answers that the chat has saved."""

import re
from collections.abc import Iterator
from enum import StrEnum

from ...core.catalog import Catalog
from ...core.loops.attempts import CallRules
from ...core.replies import partial
from ...core.verdict import Answer, Call, Cause, Fix, Refusal, reasons
from ...core.work import journal as journals
from ...core.work import results, stock
from ...core.work.action import Action
from ...core.work.journal import Author, Journal
from . import bare_host
from .bare_host import Fate
from .judging import Judged
from .saved_chats import SavedStep, SavedTurn
from .saved_log import says_unread

_NOT_RUN = re.compile(r"Not run\b")
_LOSES_TEXT = {Fix.ARGUMENT_NAME, Cause.CUT_OFF}
"""With these, a tool that ran did not get all of the call."""
_HARD_TO_READ = {Fix.QUOTES, Fix.BACKSLASH, Cause.AMBIGUOUS}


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
    if judged.fate not in (Fate.DROPPED, Fate.AT_RISK) or step.sent != step.stored:
        return True
    return step.logged.result is not None if step.logged else isinstance(judged.verdict, Call)


def ran(step: SavedStep) -> bool:
    """Tells whether a tool gave a result, rather than the host or this plugin answering in its place."""
    return step.result is not None and not _NOT_RUN.match(step.result) and not results.says_unknown_tool(step.result)


def was_unread(step: SavedStep) -> bool:
    """Tells whether the model was warned that its reply could not be used."""
    return step.result is None and says_unread(step.warning or "")


def ran_damaged(judged: Judged) -> bool:
    """Tells whether a call ran with less than the model had written. The host reads some broken JSON rightly."""
    step, faults = judged.step, reasons(judged.verdict)
    if not ran(step) or step.stored != step.sent or step.repair_note or not faults:
        return False
    # Older hosts looked for the call anywhere in the reply.
    fate = bare_host.fate(step.sent[max(0, step.sent.find("{")) :])
    is_misread = fate == Fate.ALTERED or (fate == Fate.DROPPED and not _HARD_TO_READ.isdisjoint(faults))
    return is_misread or not _LOSES_TEXT.isdisjoint(faults)


def note(judged: Judged, journal: Journal, author: Author, rules: CallRules, catalog: Catalog) -> None:
    """Writes what really came of the reply into the journal, as the guards do in a chat."""
    step, verdict, patterns = judged.step, judged.verdict, rules.error_patterns
    refusal = verdict if isinstance(verdict, Refusal) else None
    calls = partial.calls_tried(step.sent, refusal, catalog) if refusal else list(filter(None, [judged.call]))
    last = next(reversed(journal.steps_of(author)), None)
    for number, call in enumerate(calls):
        entry = journal.begin(call, author)
        if number or was_unread(step) or (step.result is not None and not ran(step)):
            is_unknown = refusal is not None and refusal.cause == Cause.UNKNOWN_TOOL
            entry.hold_back(
                journals.Fate.BLOCKED if is_unknown else journals.Fate.REFUSED,
                "it could not be used",
                refusal if refusal and refusal.cause != Cause.INTENT else Refusal(Cause.UNREADABLE),
            )
        elif step.result is not None:
            journal.finish(entry, step.result, patterns)
            entry.refusal = refusal if refusal == Refusal(Cause.SEVERAL) else None
        elif step.warning is not None and not results.says_repeated(step.warning):
            journal.finish(entry, step.warning, patterns, raised=True)
        # The host does not run the same reply twice in a row. Run, it would most likely have ended as before.
        elif step.warning is not None and last and last.action.call.args == call.args and last.digest:
            journal.finish(entry, last.result, patterns, raised=last.raised)


def swallowed_commands(replies: list[Judged]) -> Iterator[bool]:
    """Yields, for each command that never ran because the terminal was busy, whether its job had in fact ended.

    A saved chat shows that only by the prompt at the end of the session's last output.
    """
    at_prompt: dict[str, bool] = {}
    for each in replies:
        if (
            each.call
            and each.step.result
            and (action := Action(each.call)).tool in (*stock.TERMINALS, *stock.KEYBOARDS)
        ):
            is_swallowed = action.verb != "output" and results.says_terminal_busy(each.step.result)
            if (ends := results.ends_at_prompt(each.step.result)) is not None or (action.code and not is_swallowed):
                at_prompt[action.session] = bool(ends)
            if is_swallowed:
                yield at_prompt.get(action.session, False)
