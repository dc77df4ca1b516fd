"""What the guards would have made of one saved chat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..core import partial
from ..core.attempts import CallRules, not_run
from ..core.calls import stock
from ..core.loops import results
from ..core.loops.progress import Attempt, Kind
from ..core.reading.reply import strict_call
from ..core.repeats import Tracker
from ..core.reviewer import Reply
from ..core.verdict import Answer, Call, Cause, Fix, Refusal, Verdict, reasons
from ..review import Reviewer
from .saved_chats import SavedChat, SavedStep, SavedTurn

GIVE_UP = "unusable_replies"
PHRASES = {str(each): each.phrase for each in (*Fix, *Cause, *Kind)} | {GIVE_UP: "unusable replies in a row"}
_NOT_RUN = re.compile(r"Not run\b")
_DAMAGING = {
    *(Fix.QUOTES, Fix.BACKSLASH, Fix.ARGUMENT_NAME, Fix.LINE_NUMBERS),
    *(Cause.CUT_OFF, Cause.AMBIGUOUS, Cause.BACKSLASH, Cause.SUSPECT, Cause.DEGENERATE),
}
"""The fixes and causes which show that the host, left alone, runs something other than what was meant."""


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    tool: str | None


@dataclass(frozen=True)
class StoppedLoop:
    rule: str
    steps_saved: int


@dataclass
class Findings:
    replies: list[Judged] = field(default_factory=list)
    turns_died: int = 0
    ran_damaged: int = 0
    loops: list[StoppedLoop] = field(default_factory=list)


@dataclass(frozen=True)
class Replay:
    """Judges saved chats as the guards would have. Each default is that of a fresh install."""

    reviewer: Reviewer = field(default_factory=Reviewer)
    calls: CallRules = field(default_factory=CallRules)
    give_up_after: int = 8

    def of(self, chat: SavedChat) -> Findings:
        found = Findings([judged for step in chat.loose_steps for judged in self._judge(step)])
        for turn in chat.turns:
            judged = [list(self._judge(step)) for step in turn.steps]
            found.replies += [each for step in judged for each in step]
            verdicts = [step[0].verdict for step in judged]
            found.turns_died += _died(turn, verdicts[-1])
            found.ran_damaged += sum(map(_ran_damaged, turn.steps, verdicts))
            if loop := self._first_loop(turn, verdicts):
                found.loops.append(loop)
        return found

    def _judge(self, step: SavedStep) -> Iterator[Judged]:
        """Yields the verdicts on one step. As in a chat, each of a provider's own calls counts as a reply."""
        verdicts: list[Verdict] = [self.reviewer.check(Reply(""), call) for call in step.native_calls]
        for verdict in verdicts or [self.reviewer.review(step.sent)]:
            if isinstance(verdict, Call):
                noted = {fix for fix in Fix if fix.phrase in step.repair_note}
                yield Judged(replace(verdict, fixes=verdict.fixes or frozenset(noted)), verdict.name)
            elif isinstance(verdict, Refusal):
                yield Judged(
                    verdict, verdict.call.name if verdict.call else partial.tool(step.sent, self.reviewer.catalog)
                )
            else:
                yield Judged(verdict, None)

    def _first_loop(self, turn: SavedTurn, verdicts: list[Verdict]) -> StoppedLoop | None:
        """Returns the first rule that would have stopped the turn, with the steps that this would have saved."""
        tracker, unusable = Tracker(), 0
        for number, (step, verdict) in enumerate(zip(turn.steps, verdicts, strict=True), 1):
            left = len(turn.steps) - number
            unusable = unusable + 1 if isinstance(verdict, Refusal) and step.result is None else 0
            if unusable and unusable == self.give_up_after:
                return StoppedLoop(GIVE_UP, left)
            call = verdict.call if isinstance(verdict, Refusal) else verdict
            if not isinstance(call, Call) or not (attempt := self._attempt(call, step, tracker.last)):
                continue
            jobs = self.calls.jobs(call.name, call.args, step.result or "")
            nested = [self.calls.attempt(job.tool, job.args, job.result, job.raised) for job in jobs]
            if (repeat := tracker.add(attempt, self.calls.failing, nested)) and repeat.stop:
                return StoppedLoop(repeat.kind, left)
        return None

    def _attempt(self, call: Call, step: SavedStep, last: Attempt | None) -> Attempt | None:
        if call.name in self.calls.ignored_tools:
            return None
        if step.result is not None:
            is_unknown = results.says_unknown_tool(step.result)
            return (
                not_run(call.name, "unknown") if is_unknown else self.calls.attempt(call.name, call.args, step.result)
            )
        # A reply that the host could not read never ran, so its result is not known.
        if step.warning is None or not _host_ran(step):
            return None
        raised = self.calls.attempt(call.name, call.args, step.warning, raised=True)
        # The host does not run the same reply twice in a row. Run, it would most likely have ended as before.
        return last if last and last.call == raised.call and results.says_repeated(step.warning) else raised


def _host_ran(step: SavedStep) -> bool:
    return bool(step.native_calls or strict_call(step.stored))


def _ran_damaged(step: SavedStep, verdict: Verdict) -> bool:
    """Tells whether a damaged call ran.

    It did if history still has the fault, so that nothing mended it, and the result is not one of our refusals.
    """
    ran = step.result is not None and not _NOT_RUN.match(step.result)
    is_as_sent = step.stored == step.sent and not step.repair_note
    return ran and is_as_sent and not _DAMAGING.isdisjoint(reasons(verdict))


def _died(turn: SavedTurn, verdict: Verdict) -> bool:
    """Tells whether the turn ended with no action, no answer and no reason of ours."""
    last = turn.steps[-1]
    if turn.was_ended_by_other or last.result is not None:
        return False
    if last.warning is not None:
        return True
    is_answer = isinstance(verdict, Answer) or (isinstance(verdict, Call) and verdict.name == stock.RESPONSE)
    return not _host_ran(last) and not (is_answer and last.was_shown)
