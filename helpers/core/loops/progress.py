"""Notice steps that learn nothing, whether or not they repeat a call."""

from collections.abc import Callable
from dataclasses import dataclass

from ..verdict import Described

MAX_REMEMBERED = 5000


class Kind(Described):
    FAILING = "failing", "the same failing call"
    UNCHANGED = "unchanged", "the same call with the same result"
    CYCLE = "cycle", "a cycle of calls"
    POLLING = "polling", "polls with nothing new"
    BUSY = "busy", "commands to a busy terminal"
    NEVER_WAITS = "never_waits", "commands to a terminal whose job is still at work"
    ONE_ERROR = "one_error", "one error under different commands"
    OLD_CALLS = "old_calls", "earlier calls made again"
    NOTHING_NEW = "nothing_new", "results that were all seen before"
    FAILING_EDITS = "failing_edits", "edits that keep failing"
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


@dataclass(frozen=True)
class ComparedAttempt:
    """An attempt, with how it compares to the earlier ones."""

    attempt: Attempt
    new_call: bool
    new_result: bool
    new_pair: bool
    same_error: bool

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


def _busy(step: ComparedAttempt, count: int) -> int:
    """Counts the commands that were sent to a busy terminal since its job last printed something new.

    Polling between two tries does not reset the count, unless it shows the job moving.
    """
    if step.attempt.busy:
        return 1 if step.new_result else count + 1
    return count if step.attempt.polls and not step.new_result else 0


def _one_error(step: ComparedAttempt, count: int) -> int:
    """Counts the different calls in a row that failed with the same error. Edits have a rule of their own."""
    if not step.attempt.failed or step.attempt.edits:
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
    Rule(Kind.BUSY, Limit(2, 8), _busy),
    # A job that prints may yet end, so this is only the last resort against a model that never waits for it.
    Rule(Kind.NEVER_WAITS, Limit(10, 120), lambda step, count: count + 1 if step.attempt.busy else 0),
    Rule(Kind.ONE_ERROR, Limit(4, 6), _between_polls(_one_error)),
    Rule(Kind.OLD_CALLS, Limit(4, 6), _between_polls(lambda step, count: 0 if step.new_pair else count + 1)),
    Rule(Kind.NOTHING_NEW, Limit(5, 7), _between_polls(lambda step, count: 0 if step.may_be_work else count + 1)),
    Rule(Kind.FAILING_EDITS, Limit(10, 20), _failing_edits),
    Rule(Kind.POLLING, Limit(60, 120), lambda step, count: 0 if step.may_be_work else count + step.attempt.polls),
    Rule(Kind.SAME_RESULT, Limit(5, 0), _between_polls(lambda step, count: 0 if step.is_progress else count + 1)),
)
"""The rules of progress. Those that say most about what is wrong come first."""


class Progress:
    """Keeps each rule's count, and the calls and results seen so far.

    It holds only strings and numbers, which compare equal across a reload of our classes.
    """

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str], None] = {}
        self._last_error = ""
        self.counts: dict[str, int] = {}

    def add(self, attempt: Attempt) -> ComparedAttempt:
        keys = ((attempt.call, ""), ("", attempt.result), (attempt.call, attempt.result))
        new_call, new_result, new_pair = (key not in self._seen for key in keys)
        step = ComparedAttempt(
            attempt, new_call, new_result, new_pair, attempt.failed and attempt.result == self._last_error
        )
        self._seen.update(dict.fromkeys(keys))
        while len(self._seen) > MAX_REMEMBERED:
            del self._seen[next(iter(self._seen))]
        if attempt.failed:
            self._last_error = attempt.result
        elif not attempt.polls:
            self._last_error = ""
        self.counts = {rule.kind: rule.count(step, self.counts.get(rule.kind, 0)) for rule in RULES}
        return step
