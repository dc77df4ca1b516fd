"""Notice calls that repeat, alone or in a cycle, and weigh that with the rules of progress."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .loops import progress
from .loops.progress import RULES, Attempt, Kind, Limit

__all__ = ["Attempt", "Limit", "Repeat", "Tracker", "find"]

MAX_CYCLE = 4
MAX_ATTEMPTS = 500
"""The rules look at so many of the latest calls."""
LIMITS = {Kind.UNCHANGED: Limit(5, 7), Kind.CYCLE: Limit(3, 4), **{rule.kind: rule.limit for rule in RULES}}
"""The counts at which each kind of repeat warns and stops: in calls, or for a cycle in laps.

The limit for failing calls is not here, since it is a setting.
"""
_WAITING = (Kind.NEVER_WAITS, Kind.POLLING)


@dataclass(frozen=True)
class Repeat:
    kind: Kind
    tools: tuple[str, ...]
    count: int
    stop: bool
    first_warning: bool


class Tracker:
    """Keeps a series of calls for a program that has no journal."""

    def __init__(self) -> None:
        self._attempts: deque[Attempt] = deque(maxlen=MAX_ATTEMPTS)

    def add(self, attempt: Attempt, failing: Limit) -> Repeat | None:
        """Records one call, and returns the gravest repeat that it is part of, if any."""
        self._attempts.append(attempt)
        return find(list(self._attempts), failing)


def find(attempts: Sequence[Attempt], failing: Limit) -> Repeat | None:
    """Returns the gravest repeat that the last attempt is part of, if any."""
    last, counts = attempts[-1], progress.counts(attempts)

    def repeats(length: int) -> list[Repeat]:
        """Returns every repeat that had reached a limit after so many attempts."""
        series = attempts[:length]
        found = [*_in_a_row(series), *_cycle(series)] if series and not series[-1].busy else []
        found += [(kind, (last.tool,), each[length]) for kind, each in counts.items() if kind != Kind.SAME_RESULT]
        return [repeat for each in found if (repeat := _measure(*each, failing))]

    # While the agent waits, only the rules about waiting apply.
    is_waiting = last.polls or last.busy
    now = [
        each for each in repeats(len(attempts)) if each.kind not in counts or not is_waiting or each.kind in _WAITING
    ]
    if gravest := max(now, key=lambda each: each.stop, default=None):
        # A stretch of repeats gets one warning, however many rules see it.
        is_first = gravest.first_warning and not repeats(len(attempts) - 1)
        return Repeat(gravest.kind, gravest.tools, gravest.count, gravest.stop, is_first)
    # Useful work can also give one result for many new calls. So the model is told of it only once, and that does not
    # use up the warning.
    *before, count = counts[Kind.SAME_RESULT]
    return (
        _measure(Kind.SAME_RESULT, (last.tool,), count, failing)
        if max(before) < LIMITS[Kind.SAME_RESULT].warn
        else None
    )


def _in_a_row(attempts: Sequence[Attempt]) -> Iterator[tuple[Kind, tuple[str, ...], int]]:
    """Yields, for each call of the last step, how many times in a row it has had the same result."""
    for each in attempts[-1].jobs or attempts[-1:]:
        count = 0
        for step in reversed(attempts):
            copies = sum((job.call, job.result) == (each.call, each.result) for job in step.jobs or [step])
            if not copies:
                break
            # Equal calls that succeed within one batch are one step, not a loop.
            count += copies if each.failed else 1
        if each.polls:
            yield Kind.POLLING, (each.tool,), count
        else:
            yield Kind.FAILING if each.failed else Kind.UNCHANGED, (each.tool,), count


def _cycle(attempts: Sequence[Attempt]) -> Iterator[tuple[Kind, tuple[str, ...], int]]:
    """Yields the shortest cycle in which the latest calls go round, such as A, B, A, B, with its count."""
    keys = [(each.call, each.result) for each in reversed(attempts)]
    for size in range(2, MAX_CYCLE + 1):
        calls = next((place for place in range(size, len(keys)) if keys[place] != keys[place - size]), len(keys))
        if calls >= 2 * size and len(set(keys[:size])) > 1:
            tools, waits = (
                tuple(each.tool for each in attempts[-size:]),
                any(each.polls or each.busy for each in attempts[-size:]),
            )
            yield (Kind.POLLING, tools, calls) if waits else (Kind.CYCLE, tools, calls // size)
            return


def _measure(kind: Kind, tools: tuple[str, ...], count: int, failing: Limit) -> Repeat | None:
    """Returns a repeat if the count has reached the limit for a warning or a stop, and None otherwise."""
    limit = LIMITS.get(kind, failing)
    stop = bool(failing.stop and limit.stop) and count >= limit.stop
    warn = bool(failing.warn and limit.warn) and count >= limit.warn
    return Repeat(kind, tools, count, stop, warn) if stop or warn else None
