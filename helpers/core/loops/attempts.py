"""Apply the loop rules to a journal, in a chat, in an audit and for a case file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from .. import repeats
from ..repeats import Repeat
from ..work.journal import Entry, Fate
from .progress import Attempt, Limit


@dataclass(frozen=True)
class CallRules:
    """The settings that bear on repeated calls."""

    failing: Limit
    error_patterns: tuple[str, ...]
    ignored_tools: tuple[str, ...]
    normalize_args: bool

    @classmethod
    def of(cls, setting: Callable[[str], Any]) -> Self:
        """Builds the rules with a function that gives the value of a setting."""
        action = setting("tool_repeat_action")
        return cls(
            Limit(
                warn=0 if action == "stop" else setting("tool_repeat_warn_threshold"),
                stop=0 if action == "warn" else setting("tool_repeat_stop_threshold"),
            ),
            tuple(setting("tool_repeat_error_patterns")),
            tuple(setting("tool_repeat_ignored_tools")),
            setting("tool_repeat_normalize_args"),
        )

    def counted(self, entries: Sequence[Entry]) -> list[Entry]:
        """Returns the entries that the rules count. Refused replies have a limit of their own."""
        return [
            each
            for each in entries[-repeats.MAX_ATTEMPTS :]
            if each.fate not in (Fate.RUNNING, Fate.REFUSED, Fate.UNSENT, Fate.DENIED)
            and each.action.call.name not in self.ignored_tools
        ]

    def repeat_in(self, entries: Sequence[Entry]) -> Repeat | None:
        """Returns the gravest repeat that the last of one agent's calls is part of, if any."""
        counted = self.counted(entries)
        is_counted = bool(counted) and counted[-1] is entries[-1]
        return repeats.find(list(map(self._attempt, counted)), self.failing) if is_counted else None

    def is_resent_too_often(self, entries: Sequence[Entry], resent: int) -> bool:
        """Tells whether a failed call has come again too often. The host does not run those, so they have no entry."""
        has_failed = any(each.fate in (Fate.FAILED, Fate.BLOCKED) for each in self.counted(entries)[-1:])
        return has_failed and 0 < self.failing.stop <= resent + 1

    def _attempt(self, entry: Entry) -> Attempt:
        tool = entry.action.call.name
        if entry.fate == Fate.BLOCKED:
            # Whatever their arguments, calls that never reach one tool are repeats.
            return Attempt(tool, f"{tool} not run", "", failed=True)
        return Attempt(
            tool,
            entry.fingerprint(self.normalize_args),
            entry.digest,
            failed=entry.fate == Fate.FAILED,
            polls=entry.only_waited,
            silent=entry.is_silent,
            edits=entry.action.edits,
            busy=entry.fate == Fate.SWALLOWED,
            changed_file=entry.changed_file,
            look=_look(entry),
            jobs=tuple(map(self._attempt, self.counted(entry.jobs))) if entry.jobs else (),
        )


def _look(entry: Entry) -> str:
    """Two downloads are the same look only if their files are known to hold the same."""
    if not entry.action.look or (entry.action.writes and not entry.saved):
        return ""
    return entry.action.look + entry.saved
