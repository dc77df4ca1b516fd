"""Notice calls that repeat, alone or in a cycle, and weigh that with the rules of progress."""

import hashlib
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .loops import results
from .loops.periodic_text import LineRuns
from .loops.progress import RULES, Attempt, Kind, Limit, Progress
from .work import stock

MAX_CYCLE = 4
BUSY_KINDS = frozenset({Kind.BUSY, Kind.NEVER_WAITS})

_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*|\b\d\d?:\d\d:\d\d[\d.,]*"
    r"|\b\d{1,9}(?:\.\d+)? ?(?:[mµn]s|s|secs?|seconds)\b"
    r"|\b(?:pid|request[ _-]?id)\W{1,3}[\w-]+"
    r"|\b(?:attempt|try|retry|iteration|elapsed|uptime|timestamp|nonce)\W{1,3}\d[\d.]*",
    re.I,
)
_ID = re.compile(r"\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}-[0-9a-f-]{27}\b", re.I)


LIMITS = {Kind.UNCHANGED: Limit(5, 7), Kind.CYCLE: Limit(3, 4), **{rule.kind: rule.limit for rule in RULES}}
"""The counts at which each kind of repeat warns and stops: in calls, or for a cycle in laps.

The limit for failing calls is not here, since it is a setting.
"""


@dataclass(frozen=True)
class Repeat:
    kind: Kind
    tools: tuple[str, ...]
    count: int
    stop: bool
    first_warning: bool


def fingerprint(tool: str, args: Any, normalize: bool = False) -> str:
    """Returns a hash of the call. With `normalize`, calls that differ only in white space have the same one."""
    return _digest(json.dumps([tool, _without_space(args) if normalize else args], sort_keys=True, default=str))


def result_digest(tool: str, result: str, failed: bool) -> str:
    """Returns a hash of the result, without the parts that change although nothing has happened.

    A clock or a count of tries is no progress. A new id is progress, since something was made, unless the call failed.
    The editor quotes a patch that it rejects, which would make every miss look like a new error.
    """
    if tool.partition(":")[0] in stock.EDITORS and (reason := results.edit_failure(result)):
        result = result.partition(reason)[0] + reason
    return _digest("" if tool == stock.WAIT else _VOLATILE.sub("", _ID.sub("", result) if failed else result))


class Tracker:
    """Follows an agent's calls, and reports those that repeat.

    It outlives a reload of our modules, so it keys nothing by an instance of our classes.
    """

    def __init__(self) -> None:
        self._streaks: dict[tuple[str, str], int] = {}
        self._runs, self._progress = LineRuns(), Progress()
        self._recent: deque[Attempt] = deque(maxlen=MAX_CYCLE)
        self._warned: set[str] = set()
        self._has_remarked = False

    @property
    def last(self) -> Attempt | None:
        return self._recent[-1] if self._recent else None

    def add(self, attempt: Attempt, failing: Limit, nested: Sequence[Attempt] = ()) -> Repeat | None:
        """Records one step of the agent, and returns the gravest repeat, if any.

        `nested` are the calls inside the step, if it is a `parallel` call.
        """
        self._runs.add(attempt.call + attempt.result)
        self._recent.append(attempt)
        self._progress.add(attempt)
        counts = self._progress.counts
        found = [*self._in_a_row(nested or (attempt,), failing), self._cycle(failing)]
        # While the agent waits, only the rules about waiting apply.
        waiting = attempt.busy or attempt.polls
        if attempt.busy:
            rules = [rule for rule in RULES if rule.kind in BUSY_KINDS]
        elif attempt.polls:
            rules = [rule for rule in RULES if rule.kind == Kind.POLLING]
        else:
            rules = [rule for rule in RULES if rule.kind not in (*BUSY_KINDS, Kind.POLLING, Kind.SAME_RESULT)]
        measured = [_measure(rule.kind, (attempt.tool,), counts[rule.kind], failing) for rule in rules]
        repeat = max(
            filter(None, measured if attempt.busy else [*found, *measured]), key=lambda each: each.stop, default=None
        )
        if repeat is None:
            self._warned &= {kind for kind, count in counts.items() if count >= LIMITS[Kind(kind)].warn}
            # Useful work can also give one result for many new calls. So the model is told of it only once, and that
            # does not use up the warning.
            remark = _measure(Kind.SAME_RESULT, (attempt.tool,), counts[Kind.SAME_RESULT], failing)
            if self._has_remarked or waiting or not remark:
                return None
            self._has_remarked = True
            return remark
        # A stretch of repeats gets one warning, however many rules see it. A busy terminal gets its own as well.
        is_first = bool(failing.warn) and not (self._warned & BUSY_KINDS if attempt.busy else self._warned)
        self._warned.add(repeat.kind)
        return replace(repeat, first_warning=is_first and repeat.first_warning)

    def _in_a_row(self, attempts: Sequence[Attempt], failing: Limit) -> Iterator[Repeat | None]:
        """Counts how many times in a row each call has had the same result, and yields the repeat that this makes."""
        before, self._streaks = self._streaks, {}
        for each in attempts:
            key = each.call, each.result
            # Equal calls that succeed within one batch are one step, not a loop.
            so_far = self._streaks if each.failed and key in self._streaks else before
            count = self._streaks[key] = so_far.get(key, 0) + 1
            if each.polls:
                kind = Kind.POLLING
            elif each.failed:
                kind = Kind.FAILING
            else:
                kind = Kind.UNCHANGED
            yield _measure(kind, (each.tool,), count, failing)

    def _cycle(self, failing: Limit) -> Repeat | None:
        """Returns the repeat if the latest calls go round in a cycle, such as A, B, A, B."""
        for size, matched in self._runs.matched.items():
            block = list(self._recent)[-size:]
            if 2 <= size <= MAX_CYCLE and len({(each.call, each.result) for each in block}) > 1 and matched >= size:
                tools, calls = tuple(each.tool for each in block), matched + size
                if any(each.polls for each in block):
                    return _measure(Kind.POLLING, tools, calls, failing)
                return _measure(Kind.CYCLE, tools, calls // size, failing)
        return None


def _measure(kind: Kind, tools: tuple[str, ...], count: int, failing: Limit) -> Repeat | None:
    """Returns a repeat if the count has reached the limit for a warning or a stop, and None otherwise."""
    limit = LIMITS.get(kind, failing)
    stop = bool(failing.stop and limit.stop) and count >= limit.stop
    warn = bool(failing.warn) and count >= limit.warn
    return Repeat(kind, tools, count, stop, warn) if stop or warn else None


def _without_space(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_space(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_space(item) for item in value]
    return " ".join(value.split()) if isinstance(value, str) else value


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()
