"""Turns a call and its result into the `Attempt` that the loop rules count, in a chat and in an audit."""

import re
from dataclasses import dataclass
from typing import Any

from .loops import call_kinds, results
from .loops.progress import Attempt, Limit
from .repeats import Repeat, Tracker, fingerprint, result_digest
from .work import batches, stock

_RESULT_SAMPLE = 4000
_FAILING = Limit(warn=2, stop=4)


@dataclass(frozen=True)
class FinishedCall:
    """A call and what came of it."""

    tool: str
    args: dict[str, Any]
    result: str
    raised: bool = False
    not_run: str = ""
    """The reason why the call never reached a tool, or "" if it ran."""


@dataclass(frozen=True)
class CallRules:
    """The settings that bear on repeated calls. Each default is that of a fresh install."""

    failing: Limit = _FAILING
    error_patterns: tuple[str, ...] = (
        r"^error\b(?![ _-](count|rate|log|level|handl|free))",
        r"^failed\b(?!:? 0\b)",
        r"old_text not found",
        r"Traceback \(most recent call last\)",
        r"(^|\n)[^\s:]+: ([^\n]{0,200}: )?(command not found|No such file or directory|Permission denied)",
    )
    ignored_tools: tuple[str, ...] = ("response", "response_tool")
    normalize_args: bool = False

    def track(self, tracker: Tracker, done: FinishedCall) -> Repeat | None:
        """Adds a finished call to the tracker, and returns the gravest repeat that it is part of, if any."""
        jobs = self.jobs(done.tool, done.args, done.result)
        nested = [self.attempt(job.tool, job.args, job.result, job.raised) for job in jobs]
        if done.not_run:
            return tracker.add(not_run(done.tool, done.not_run), self.failing, nested)
        return tracker.add(self.attempt(done.tool, done.args, done.result, done.raised), self.failing, nested)

    def attempt(self, tool: str, args: dict[str, Any], result: str, raised: bool = False) -> Attempt:
        """Reduces a call and its result to hashes and flags, such as whether it failed or only waited."""
        result = batches.without_job_details(tool, result)
        failed = raised or self._reads_as_error(result)
        busy = results.says_terminal_busy(args, result)
        waits = (
            tool in stock.OWN_TOOLS
            or call_kinds.is_poll(tool, args)
            or call_kinds.reads_log_or_status(tool, args)
            or (not call_kinds.edits(tool, args) and results.says_still_running(result))
        )
        return Attempt(
            tool,
            fingerprint(tool, args, self.normalize_args),
            result_digest(tool, result, failed),
            failed,
            polls=waits and not failed and not busy,
            silent=not failed and results.says_nothing(result),
            edits=call_kinds.edits(tool, args),
            busy=busy,
        )

    def jobs(self, tool: str, args: dict[str, Any], result: str) -> list[batches.Job]:
        """Returns the finished calls inside a `parallel` call, without those to ignored tools."""
        return [job for job in batches.finished_jobs(tool, args, result) if job.tool not in self.ignored_tools]

    def _reads_as_error(self, result: str) -> bool:
        """Tells whether the result matches an error pattern.

        A user's pattern may be slow, so it sees only the two ends of a long result.
        """
        text = result.strip()
        text = text if len(text) <= 2 * _RESULT_SAMPLE else f"{text[:_RESULT_SAMPLE]}\n{text[-_RESULT_SAMPLE:]}"
        return any(re.search(pattern, text, re.I) for pattern in self.error_patterns)


def not_run(tool: str, why: str) -> Attempt:
    """Returns the failed attempt for a call that never reached its tool.

    The arguments are left out: a call to the same tool that fails for the same reason counts as a repeat.
    """
    return Attempt(tool, fingerprint(tool, why), "", failed=True)
