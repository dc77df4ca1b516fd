"""What the guards would have made of the tasks in one saved chat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ... import defaults
from ...core.loops.attempts import CallRules
from ...core.loops.progress import Kind
from ...core.verdict import Cause, Fix, Refusal
from ...core.work import undone
from ...core.work.journal import Author, Entry, Journal
from ...review import Reviewer
from ...rules import Rules
from . import record
from .bare_host import Fate
from .judging import ChatJudge, Judged
from .record import Ending
from .saved_chats import SavedChat, SavedTurn

GIVE_UP = "unusable_replies"
PHRASES = {str(each): each.phrase for each in (*Fix, *Cause, *Kind)} | {GIVE_UP: "unusable replies in a row"}


@dataclass(frozen=True)
class StoppedLoop:
    rule: str
    steps_saved: int


@dataclass(frozen=True)
class ReplayedTurn:
    is_subordinates: bool
    replies: list[Judged]
    ending: Ending
    questions: list[str]
    """The reason for each extra request that the plugin would have made."""
    loop: StoppedLoop | None


@dataclass(frozen=True)
class ReplayedTask:
    turns: list[ReplayedTurn]
    not_done: list[Entry]
    """The calls that did not run or whose edits failed, and which nothing made good."""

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


class Replay:
    """Fills a journal from each saved task, and asks the same rules as a chat does."""

    def __init__(self, setting: Callable[[str], Any] = defaults.value) -> None:
        """`setting` gives the value of a setting."""
        self._reviewer, self._rules = Reviewer(Rules.of(setting)), CallRules.of(setting)
        self._give_up_after = setting("give_up_after")

    def of(self, chat: SavedChat) -> Findings:
        judge, journal, tasks = ChatJudge(self._reviewer), Journal(), []
        for task in chat.tasks:
            journal = journal.following()
            turns = [self._turn(turn, judge, journal, Author(str(number))) for number, turn in enumerate(task.turns)]
            tasks.append(ReplayedTask(turns, undone.find(list(journal.calls()))))
        return Findings(tasks, [self._turn(turn, judge, Journal(), Author()) for turn in chat.stray_turns])

    def _turn(self, turn: SavedTurn, judge: ChatJudge, journal: Journal, author: Author) -> ReplayedTurn:
        replies: list[Judged] = []
        loop, unusable = None, 0
        for number, step in enumerate(turn.steps, 1):
            judged, known = judge.step(turn, step, journal, author), len(journal.entries)
            record.note(judged[0], journal, author, self._rules, self._reviewer.catalog)
            replies += judged
            unusable = unusable + 1 if isinstance(judged[0].verdict, Refusal) and step.result is None else 0
            if loop is None and (rule := self._stopping_rule(journal, author, unusable, len(journal.entries) > known)):
                loop = StoppedLoop(rule, len(turn.steps) - number)
        questions = [str(each.verdict.cause) for each in replies if isinstance(each.verdict, Refusal)]
        return ReplayedTurn(turn.agent > 0, replies, record.ending(turn, judged[0]), questions, loop)

    def _stopping_rule(self, journal: Journal, author: Author, unusable: int, has_new_entry: bool) -> str:
        if unusable and unusable == self._give_up_after:
            return GIVE_UP
        repeat = self._rules.repeat_in(journal.steps_of(author)) if has_new_entry else None
        return str(repeat.kind) if repeat and repeat.stop else ""
