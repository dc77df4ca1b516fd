"""Notice calls that repeat without progress. A changed result is progress."""

import hashlib
import json
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..calls import stock
from .periodic_text import LineRuns

MAX_CYCLE = 4

_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*|\b\d\d?:\d\d:\d\d[\d.,]*|\b\d{1,9}(?:\.\d+)? ?(?:ms|s|sec|seconds)\b"
    r"|\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?:pid|request[ _-]?id)\W{1,3}[\w-]+",
    re.I,
)


class Kind(StrEnum):
    FAILING = "failing"
    UNCHANGED = "unchanged"
    CYCLE = "cycle"
    POLLING = "polling"


@dataclass(frozen=True)
class Limit:
    """0 is never."""

    warn: int
    stop: int


LIMITS = {Kind.UNCHANGED: Limit(5, 10), Kind.CYCLE: Limit(3, 4), Kind.POLLING: Limit(60, 120)}
"""In calls, or for a cycle in laps. The limit for failing calls is a setting."""


@dataclass(frozen=True)
class Attempt:
    tool: str
    call: str
    result: str
    failed: bool = False
    polls: bool = False


@dataclass(frozen=True)
class Repeat:
    kind: Kind
    tools: tuple[str, ...]
    count: int
    stop: bool
    first_warning: bool


def fingerprint(tool: str, args: Any, normalize: bool = False) -> str:
    return _digest(json.dumps([tool, _without_space(args) if normalize else args], sort_keys=True, default=str))


def result_digest(tool: str, result: str, failed: bool) -> str:
    """The clock in an error, or in the report of a wait, is no progress."""
    return _digest("" if tool == stock.WAIT else _VOLATILE.sub("", result) if failed else result)


class Tracker:
    def __init__(self) -> None:
        self._streaks: dict[Attempt, int] = {}
        self._runs = LineRuns()
        self._recent: deque[Attempt] = deque(maxlen=MAX_CYCLE)

    def add(self, attempt: Attempt, failing: Limit, nested: Sequence[Attempt] = ()) -> Repeat | None:
        """One step of the agent; `nested` are the calls inside it. Returns the gravest repeat."""
        before, self._streaks = self._streaks, {}
        for each in nested or (attempt,):
            self._streaks[each] = self._streaks.get(each, before.get(each, 0)) + 1
        self._runs.add(attempt.call + attempt.result)
        self._recent.append(attempt)

        found = []
        for each, count in self._streaks.items():
            kind = Kind.POLLING if each.polls else Kind.FAILING if each.failed else Kind.UNCHANGED
            # Equal calls that succeed within one batch are one step, not a loop.
            count = self._streaks[each] = count if each.failed else before.get(each, 0) + 1
            found.append(_measure(kind, (each.tool,), count, before.get(each, 0), failing))
        found.append(self._cycle(failing))
        return max(filter(None, found), key=lambda repeat: (repeat.stop, repeat.first_warning), default=None)

    def _cycle(self, failing: Limit) -> Repeat | None:
        for size, matched in self._runs.matched.items():
            block = list(self._recent)[-size:]
            if 2 <= size <= MAX_CYCLE and len(set(block)) > 1 and matched >= size:
                tools, calls = tuple(each.tool for each in block), matched + size
                if any(each.polls for each in block):
                    return _measure(Kind.POLLING, tools, calls, calls - 1, failing)
                return _measure(Kind.CYCLE, tools, calls // size, (calls - 1) // size, failing)
        return None


def _measure(kind: Kind, tools: tuple[str, ...], count: int, before: int, failing: Limit) -> Repeat | None:
    limit = LIMITS.get(kind, failing)
    stop = bool(failing.stop) and count >= limit.stop
    warn = bool(failing.warn) and count >= limit.warn
    return Repeat(kind, tools, count, stop, warn and before < limit.warn) if stop or warn else None


def _without_space(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_space(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_space(item) for item in value]
    return " ".join(value.split()) if isinstance(value, str) else value


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()
