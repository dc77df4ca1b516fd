"""The table of rules that notice steps which learn nothing, whether or not they repeat a call."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..verdict import Described


class Kind(Described):
    FAILING = "failing", "the same failing call"
    UNCHANGED = "unchanged", "the same call with the same result"
    CYCLE = "cycle", "a cycle of calls"
    POLLING = "polling", "polls with nothing new"
    NEVER_WAITS = "never_waits", "commands to a busy terminal"
    ONE_ERROR = "one_error", "one error under different commands"
    OLD_CALLS = "old_calls", "earlier calls made again"
    NOTHING_NEW = "nothing_new", "results that were all seen before"
    FAILING_EDITS = "failing_edits", "edits that keep failing"
    RISING = "rising", "calls that change only a number"
    SAME_RESULT = "same_result", "new calls with one result"


@dataclass(frozen=True)
class Limit:
    """The counts at which a rule warns and stops. 0 means never."""

    warn: int
    stop: int


@dataclass(frozen=True)
class Attempt:
    """One call as the loop rules see it. `call` and `result` are hashes."""

    tool: str
    call: str
    result: str
    failed: bool = False
    polls: bool = False
    silent: bool = False
    """The result says nothing, or only that it worked."""
    edits: bool = False
    busy: bool = False
    """The terminal was still running something else, so the command did not run."""
    changed_file: bool = False
    """A file's content was different after it."""
    look: str = ""
    """If it only reads or downloads: a hash of the call without numbers such as the 5 of `git log -5`."""
    jobs: tuple["Attempt", ...] = ()
    """The calls inside it, if it is a `parallel` batch."""


class ComparedAttempt(NamedTuple):
    """An attempt, with how it compares to the earlier ones."""

    attempt: Attempt
    new_call: bool
    new_result: bool
    new_pair: bool
    same_error: bool
    same_look: bool
    """It is new only by a number, and an earlier attempt has had its result."""

    @property
    def may_be_work(self) -> bool:
        """Tells whether the step may have achieved something.

        A new call that succeeds may have done anything, whatever its result says. So such a call may lead to a warning,
        but never to a stop.
        """
        return self.is_progress or (self.new_call and not self.attempt.failed and not self.attempt.busy)

    @property
    def is_progress(self) -> bool:
        """Tells whether the step brought a new result, or was a new call that edits or has a silent result."""
        attempt = self.attempt
        return self.new_call if attempt.silent else self.new_result or (attempt.edits and self.new_call)


@dataclass(frozen=True)
class Rule:
    kind: Kind
    limit: Limit
    count: Callable[[ComparedAttempt, int], int]
    """Takes a step and the count so far, and returns the count after that step."""


def _one_error(step: ComparedAttempt, count: int) -> int:
    """Counts the different calls in a row that failed with the same error. Edits have a rule of their own."""
    if not step.attempt.failed or step.attempt.edits or step.attempt.silent:
        return 0
    return count + step.new_call if step.same_error else 1


def _failing_edits(step: ComparedAttempt, count: int) -> int:
    """Counts the edits in a row that fail with an error seen before.

    A new edit is usually progress, but not when one after another fails in the same way.
    """
    if not step.attempt.edits:
        return count
    if not step.attempt.failed:
        return 0
    return 1 if step.new_result else count + 1


def _between_polls(count_step: Callable[[ComparedAttempt, int], int]) -> Callable[[ComparedAttempt, int], int]:
    """Wraps a rule's count so that it passes over polls, since waiting has a limit of its own.

    A poll that brings news is progress, and resets the count.
    """

    def count(step: ComparedAttempt, before: int) -> int:
        if step.attempt.polls or step.attempt.busy:
            return 0 if step.new_result and not step.attempt.silent else before
        return count_step(step, before)

    return count


RULES = (
    # Each such command is answered with the way out, so this only ends a model that never takes it.
    Rule(Kind.NEVER_WAITS, Limit(0, 120), lambda step, count: count + 1 if step.attempt.busy else 0),
    Rule(Kind.ONE_ERROR, Limit(4, 6), _between_polls(_one_error)),
    Rule(Kind.OLD_CALLS, Limit(4, 6), _between_polls(lambda step, count: 0 if step.new_pair else count + 1)),
    Rule(Kind.NOTHING_NEW, Limit(4, 6), _between_polls(lambda step, count: 0 if step.may_be_work else count + 1)),
    Rule(Kind.FAILING_EDITS, Limit(10, 20), _failing_edits),
    Rule(Kind.POLLING, Limit(60, 120), lambda step, count: 0 if step.may_be_work else count + step.attempt.polls),
    Rule(Kind.RISING, Limit(4, 9), _between_polls(lambda step, count: count + 1 if step.same_look else 0)),
    Rule(Kind.SAME_RESULT, Limit(5, 0), _between_polls(lambda step, count: 0 if step.is_progress else count + 1)),
)
"""The rules of progress. Those that say most about what is wrong come first."""


def counts(attempts: Sequence[Attempt]) -> dict[Kind, list[int]]:
    """Returns each rule's count before the first attempt, and after every one."""
    steps = list(_compared(attempts))
    found = {rule.kind: [0] for rule in RULES}
    for rule in RULES:
        history = found[rule.kind]
        for step in steps:
            history.append(rule.count(step, history[-1]))
    return found


def _compared(attempts: Sequence[Attempt]) -> Iterator[ComparedAttempt]:
    calls: set[str] = set()
    calls_since_work: set[str] = set()
    results: set[str] = set()
    pairs: set[tuple[str, str]] = set()
    looks: set[tuple[str, str]] = set()
    changes: Counter[str] = Counter()
    last_error = None
    for attempt in attempts:
        call, result = attempt.call, attempt.result
        changes[call] += attempt.changed_file
        # Files are rightly written again after `git reset --hard`. The third time it is a circle.
        is_change = attempt.changed_file and changes[call] <= 2
        # They are rightly read again after other work, which may have changed them or pushed them out of history.
        is_fresh = is_change or (bool(attempt.look) and not attempt.failed and call not in calls_since_work)
        yield ComparedAttempt(
            attempt,
            new_call=is_fresh or call not in calls,
            new_result=result not in results,
            new_pair=is_fresh or (call, result) not in pairs,
            same_error=attempt.failed and result == last_error,
            same_look=bool(attempt.look) and (attempt.look, result) in looks and call not in calls,
        )
        if call not in calls and not (attempt.look or attempt.failed or attempt.polls or attempt.busy):
            calls_since_work.clear()
        calls.add(call)
        calls_since_work.add(call)
        results.add(result)
        pairs.add((call, result))
        looks.add((attempt.look, result))
        if not attempt.polls:
            last_error = result if attempt.failed else None
