"""The record of all calls that one message from the user led to, and of what came of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from ..verdict import Call, Refusal, fingerprint, with_texts
from . import batches, programs, results, stock
from .action import Action, Effect

MAX_EARLIER = 500
"""The most calls of a chat's earlier messages that are remembered."""


class Fate(StrEnum):
    RUNNING = "running"
    RAN = "ran"
    FAILED = "failed"
    REFUSED = "refused"
    """Its reply was refused, so that it never reached a tool."""
    BLOCKED = "blocked"
    DENIED = "denied"
    """The user blocked it."""
    SWALLOWED = "swallowed"
    """The terminal was busy."""
    UNSENT = "unsent"
    """The terminal could not have taken the command as it was written."""


@dataclass(frozen=True)
class Author:
    """Who made a call."""

    agent: str = ""
    """Stands for one agent, from one message to it until the next."""
    superiors: tuple[str, ...] = ()
    model: int = 0
    """How often another model has taken over."""


@dataclass
class Entry:
    action: Action
    author: Author = field(default_factory=Author)
    fate: Fate = Fate.RUNNING
    why: str = ""
    """The reason why it did not run, or why its edit failed."""
    refusal: Refusal | None = None
    status: int | None = None
    """The exit status, where the shell has reported one."""
    result: str = ""
    digest: str = ""
    raised: bool = False
    only_waited: bool = False
    """It polled, or found that a job was still going."""
    is_silent: bool = False
    """Its result says nothing, or only that it worked."""
    replaces: str = ""
    """The lines that an edit which did not happen was to replace, as they stood in the file."""
    file_lines: frozenset[int] = frozenset()
    """A hash of each line of that file, which later shows whether the file was rewritten."""
    version: str | None = None
    """The version of the edit's file after the call, if that file is here."""
    files_before: dict[str, str | None] = field(default_factory=dict)
    """A hash of each file that it writes, from before the call. None for one that was not here."""
    changed_file: bool = False
    saved: str = ""
    """For a download, a hash of what those files held after it. Empty if one of them is not here."""
    jobs: list["Entry"] = field(default_factory=list)
    """The calls inside it, if it is a `parallel` batch."""
    job_id: str = ""
    _fingerprints: dict[bool, str] = field(default_factory=dict)

    @property
    def has_run(self) -> bool:
        return self.fate in (Fate.RAN, Fate.FAILED)

    def fingerprint(self, ignore_space: bool) -> str:
        """Returns a hash of the call."""
        if ignore_space not in self._fingerprints:
            call = self.action.call
            args = with_texts(call.args, lambda text, _: " ".join(text.split())) if ignore_space else call.args
            self._fingerprints[ignore_space] = fingerprint(call.name, args)
        return self._fingerprints[ignore_space]

    def hold_back(self, fate: Fate, why: str = "", refusal: Refusal | None = None) -> None:
        """Notes that the call did not run, and so none inside it."""
        for each in (self, *self.jobs):
            each.fate, each.why, each.refusal = fate, why, refusal


@dataclass
class Journal:
    entries: list[Entry] = field(default_factory=list)
    earlier: list[Entry] = field(default_factory=list)
    """The latest entries of the chat's earlier messages."""
    job_statuses: dict[str, int] = field(default_factory=dict)
    """The exit status of each job of a `parallel` batch, which the batch's own result does not give."""

    def following(self) -> "Journal":
        """Returns the journal for the user's next message."""
        return Journal(earlier=[*self.earlier, *self.entries][-MAX_EARLIER:])

    def begin(self, call: Call, author: Author) -> Entry:
        action = Action(call)
        entry = Entry(action, author, jobs=[Entry(each, author) for each in action.parts if each is not action])
        self.entries.append(entry)
        return entry

    def finish(
        self,
        entry: Entry,
        result: str,
        error_patterns: tuple[str, ...],
        status: int | None = None,
        raised: bool = False,
    ) -> None:
        """Notes the result of a call that has reached its tool. The patterns count only where there is no status."""
        action, result = entry.action, str(result)
        if action.tool == stock.PARALLEL:
            self._finish_jobs(entry, batches.reports(result), error_patterns)
        entry.status, entry.raised, entry.is_silent = status, raised, results.says_nothing(result)
        entry.why = result.strip().partition("\n")[0] if raised else results.edit_failure(result) if action.path else ""
        if action.tool in stock.TERMINALS and action.verb != "output" and results.says_terminal_busy(result):
            entry.fate, entry.why = Fate.SWALLOWED, "the terminal was busy"
        elif entry.why or (results.matches(result, error_patterns) if status is None else _has_failed(action, status)):
            entry.fate = Fate.FAILED
        else:
            entry.fate = Fate.RAN
            entry.only_waited = action.effect == Effect.WAITS or (
                not action.edits and results.says_still_running(result)
            )
        # A listing and the reports of a batch are needed whole.
        entry.result = result if action.tool in (*stock.EDITORS, stock.PARALLEL) else results.shortened(result)
        entry.digest = results.digest(_without_own_noise(action, result), entry.fate == Fate.FAILED) + str(status or "")

    def _finish_jobs(self, entry: Entry, reports: list[batches.Report], error_patterns: tuple[str, ...]) -> None:
        if len(reports) < len(entry.jobs):
            for job in entry.jobs:
                job.hold_back(Fate.BLOCKED, "its batch was rejected")
        for job, report in zip(reversed(entry.jobs), reversed(reports), strict=False):
            job.job_id = report.job_id
        running = {job.job_id: job for job in self.calls() if job.job_id and job.fate == Fate.RUNNING}
        for report in reports:
            if report.job_id in running and report.state not in ("pending", "running"):
                status = self.job_statuses.get(report.job_id)
                self.finish(
                    running[report.job_id],
                    report.result or report.state,
                    error_patterns,
                    status,
                    report.state != "success",
                )

    def calls(self, in_whole_chat: bool = False) -> Iterator[Entry]:
        """Yields the entries in their order, with the calls of a batch in the batch's place."""
        for entry in [*self.earlier, *self.entries] if in_whole_chat else list(self.entries):
            yield from entry.jobs or [entry]

    def steps_of(self, author: Author) -> list[Entry]:
        """Returns the calls that this agent and model have made since the last message to the agent."""
        return [
            entry
            for entry in list(self.entries)
            if (entry.author.agent, entry.author.model) == (author.agent, author.model)
        ]


def _has_failed(action: Action, status: int) -> bool:
    """Tells whether the exit status is a failure. A look at a job that is not ready yet is none."""
    is_answer = status == 1 and any(map(programs.says_no_with_status_1, action.commands[-1:]))
    could_not_start = status in (126, 127)
    return (
        status != 0 and not is_answer and (could_not_start or not (action.commands and action.effect == Effect.WAITS))
    )


def _without_own_noise(action: Action, result: str) -> str:
    """Removes what the call itself makes new: the time that `wait` took, the ids of jobs, and our own tools' counts."""
    if action.tool in stock.OWN_TOOLS:
        return re.sub(r"[\d.]+", "", result)
    return "" if action.tool == stock.WAIT else batches.without_job_details(action.tool, result)
