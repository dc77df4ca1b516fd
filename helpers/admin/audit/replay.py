"""What the guards would have made of the tasks in one saved chat."""

from dataclasses import dataclass, field

from ...core.attempts import CallRules, not_run
from ...core.loops import results
from ...core.loops.progress import Attempt, Kind
from ...core.repeats import Tracker
from ...core.verdict import Call, Cause, Fix, Refusal
from ...review import Reviewer
from . import record
from .bare_host import Fate
from .judging import ChatJudge, Judged
from .record import Ending
from .saved_chats import SavedChat, SavedTurn

GIVE_UP, HELD_ANSWER = "unusable_replies", "held_answer"
PHRASES = {str(each): each.phrase for each in (*Fix, *Cause, *Kind)} | {
    GIVE_UP: "unusable replies in a row",
    HELD_ANSWER: "it answered although a command never ran",
}


@dataclass(frozen=True)
class StoppedLoop:
    rule: str
    steps_saved: int


@dataclass(frozen=True)
class ReplayedTurn:
    is_subordinates: bool
    replies: list[Judged]
    ending: Ending
    left_work_undone: bool
    """Whether it ended in an answer although some call had not run, or some edit had failed."""
    questions: list[str]
    """The reason for each extra request that the plugin would have made."""
    loop: StoppedLoop | None


@dataclass(frozen=True)
class ReplayedTask:
    turns: list[ReplayedTurn]

    @property
    def ending(self) -> Ending:
        return [turn for turn in self.turns if not turn.is_subordinates][-1].ending

    @property
    def is_affected(self) -> bool:
        """Tells whether the host, without the plugin, would drop or alter one of its replies."""
        return any(each.fate.is_harmful for turn in self.turns for each in turn.replies)

    @property
    def is_at_risk(self) -> bool:
        return any(each.fate == Fate.AT_RISK for turn in self.turns for each in turn.replies)

    @property
    def questions(self) -> set[str]:
        return {reason for turn in self.turns for reason in turn.questions}

    @property
    def stop_rules(self) -> set[str]:
        return {turn.loop.rule for turn in self.turns if turn.loop}

    @property
    def treatment(self) -> str:
        """Returns the gravest thing that the plugin would do: `stopped`, `asked`, or `carried` for neither."""
        if self.stop_rules:
            return "stopped"
        return "asked" if self.questions else "carried"


@dataclass(frozen=True)
class Findings:
    tasks: list[ReplayedTask]
    stray_turns: list[ReplayedTurn]

    @property
    def turns(self) -> list[ReplayedTurn]:
        return [*(turn for task in self.tasks for turn in task.turns), *self.stray_turns]


@dataclass(frozen=True)
class Replay:
    """Judges saved chats as the guards would have. Each default is that of a fresh install."""

    reviewer: Reviewer = field(default_factory=Reviewer)
    calls: CallRules = field(default_factory=CallRules)
    give_up_after: int = 8

    def of(self, chat: SavedChat) -> Findings:
        judge = ChatJudge(self.reviewer)
        tasks = [ReplayedTask([self._turn(turn, judge) for turn in task.turns]) for task in chat.tasks]
        return Findings(tasks, [self._turn(turn, judge) for turn in chat.stray_turns])

    def _turn(self, turn: SavedTurn, judge: ChatJudge) -> ReplayedTurn:
        judged = judge.turn(turn)
        steps, replies = [step[0] for step in judged], [each for step in judged for each in step]
        ending, work = record.ending(turn, steps[-1]), record.undone_work(steps)
        questions = [str(each.verdict.cause) for each in replies if isinstance(each.verdict, Refusal)]
        is_undone = ending == Ending.ANSWERED and bool(work.items)
        if is_undone and work.swallowed:
            questions.append(HELD_ANSWER)
        return ReplayedTurn(turn.agent > 0, replies, ending, is_undone, questions, self._first_loop(steps))

    def _first_loop(self, steps: list[Judged]) -> StoppedLoop | None:
        """Returns the first rule that would have stopped the turn, with the steps that this would have saved."""
        tracker, unusable = Tracker(), 0
        for number, each in enumerate(steps, 1):
            call, left = each.call, len(steps) - number
            unusable = unusable + 1 if isinstance(each.verdict, Refusal) and each.step.result is None else 0
            if unusable and unusable == self.give_up_after:
                return StoppedLoop(GIVE_UP, left)
            if call is None or not (attempt := self._attempt(call, each, tracker.last)):
                continue
            jobs = self.calls.jobs(call.name, call.args, each.step.result or "")
            nested = [self.calls.attempt(job.tool, job.args, job.result, job.raised) for job in jobs]
            if (repeat := tracker.add(attempt, self.calls.failing, nested)) and repeat.stop:
                return StoppedLoop(str(repeat.kind), left)
        return None

    def _attempt(self, call: Call, judged: Judged, last: Attempt | None) -> Attempt | None:
        step = judged.step
        if call.name in self.calls.ignored_tools:
            return None
        if results.says_unknown_tool(step.result or step.warning or ""):
            # If the plugin repairs the call, it runs, and its result is not known.
            return not_run(call.name, "unknown") if isinstance(judged.verdict, Refusal) else None
        if step.result is not None:
            return self.calls.attempt(call.name, call.args, step.result)
        # A reply that the host could not read never ran, so its result is not known.
        if step.warning is None or record.was_unread(step):
            return None
        raised = self.calls.attempt(call.name, call.args, step.warning, raised=True)
        # The host does not run the same reply twice in a row. Run, it would most likely have ended as before.
        return last if last and last.call == raised.call and results.says_repeated(step.warning) else raised
