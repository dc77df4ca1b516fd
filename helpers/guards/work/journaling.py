"""Write each call into the journal, with what came of it. No other guard writes there."""

import copy
from dataclasses import dataclass

from ...core.replies import partial
from ...core.verdict import Call, Cause, Fix, Refusal, fingerprint
from ...core.work import results, stock, undone
from ...core.work.journal import Entry, Fate
from ...host import family
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...review import explain
from ..outcomes import AskAgain, Stop
from ..replies import accepting
from ..turn import Turn


@dataclass
class Running:
    entry: Entry | None = None
    status: int | None = None
    goes_on: bool = False
    """The shell has reported that the call's job is still running."""
    was_stopped: bool = False
    """The call was to a subordinate, whom we stopped."""


def current(turn: Turn) -> Entry | None:
    """Returns the entry of this step's latest call. A `parallel` worker has none: its batch reports on it."""
    return turn.for_step(Running).entry


def note_refusal(turn: Turn, asked: AskAgain) -> None:
    why = asked.decision.reason if asked.decision else explain(asked.refusal, turn.label)
    for call in partial.calls_tried(asked.judged.raw, asked.refusal, turn.tools):
        entry = turn.journal.begin(call, turn.author)
        entry.hold_back(Fate.BLOCKED if asked.decision else Fate.REFUSED, why, asked.refusal)
        _note_files(turn, entry)


def note_call(turn: Turn, call: ToolCall) -> None:
    """Notes the call before its secrets are unmasked. The hook after the tool gets no arguments."""
    running = turn.for_step(Running)
    running.entry, running.status, running.goes_on, running.was_stopped = None, None, False, False
    if not turn.agent.is_in_loop:
        return
    accepted = accepting.current(turn)
    if accepted and isinstance(accepted.verdict, Call) and Fix.FIRST_OF_SEVERAL in accepted.verdict.fixes:
        several = Refusal(Cause.SEVERAL)
        for other in partial.calls_tried(accepted.judged.raw, several, turn.tools)[1:]:
            turn.journal.begin(other, turn.author).hold_back(Fate.REFUSED, explain(several), several)
    running.entry = turn.journal.begin(Call(call.name, copy.deepcopy(call.args)), turn.author)
    for entry in running.entry.jobs or [running.entry]:
        paths = [entry.action.path] if entry.action.path else turn.files.paths_written(entry.action)
        entry.files_before = {path: turn.files.digest(path) for path in dict.fromkeys(paths) if path}


def note_status(turn: Turn, status: int | None) -> None:
    turn.for_step(Running).status = status


def note_job_goes_on(turn: Turn) -> None:
    turn.for_step(Running).goes_on = True


def note_result(turn: Turn, result: ToolResult) -> None:
    running = turn.for_step(Running)
    if not (entry := running.entry):
        if running.status is not None and (job_id := family.job_id(turn.agent.raw)):
            turn.journal.job_statuses[job_id] = running.status
        return
    if block := result.block:
        entry.hold_back(block.fate, block.decision.reason if block.decision else block.reason, block.refusal)
    elif results.says_unknown_tool(result.text) and (turn.agent.tool_is_unknown or result.tool not in turn.tools):
        entry.hold_back(Fate.BLOCKED, refusal=Refusal(Cause.UNKNOWN_TOOL))
    else:
        # The texts of two stops differ, but for the superior they are one and the same failure.
        text = "stopped" if running.was_stopped else result.text
        turn.journal.finish(entry, text, turn.call_rules.error_patterns, running.status, running.was_stopped)
        if running.goes_on:
            entry.fate, entry.only_waited = Fate.RAN, True
    _note_files(turn, entry)


def note_failure(turn: Turn, failure: Failure) -> None:
    if (entry := current(turn)) and entry.fate == Fate.RUNNING and failure.fault:
        turn.journal.finish(entry, failure.fault, turn.call_rules.error_patterns, raised=True)
        _note_files(turn, entry)


def note_stop(turn: Turn, stop: Stop) -> None:
    for superior in turn.superiors[:1]:
        if (entry := current(superior)) and entry.action.tool == stock.SUBORDINATE:
            superior.for_step(Running).was_stopped = True


def _note_files(turn: Turn, entry: Entry) -> None:
    for each in entry.jobs or [entry]:
        undone.note_file(each, turn.files)
        if each.files_before:
            after = {path: turn.files.digest(path) for path in each.files_before}
            each.changed_file = after != each.files_before
            each.saved = "" if not each.action.look or None in after.values() else fingerprint(*after.values())
