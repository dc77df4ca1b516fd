"""The sum of many chats. Of each, only one row of counts is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.verdict import OUTCOMES, Refusal, outcome, reasons
from . import record, saved_chats
from .bare_host import Fate
from .judging import Judged
from .record import Ending
from .replay import Findings, Replay, ReplayedTask

WORST, MAX_TOOLS, MAX_UNREADABLE = 10, 200, 100
_NAME_LENGTH = 200
_TOTALS = (
    *("chats", "turns", "replies", "turns_died", "ran_damaged", "swallowed_commands", "loops", "steps_saved"),
    *("narrated_calls", "narrated_calls_asked", "swallowed_after_job_ended", "chats_with_faults"),
    *("from_log", "outside_tasks", "not_judged", "tasks_not_judged", "unreadable_files"),
)
_TREATMENTS = ("carried", "asked", "stopped")


@dataclass(frozen=True)
class Unreadable:
    file: str
    why: str


@dataclass(frozen=True)
class Score:
    id: str
    name: str
    file: str
    replies: int
    repaired: int
    refused: int
    turns_died: int
    loops: int
    steps_saved: int
    ran_damaged: int
    loop_rules: list[str]
    tasks_lost: int
    """The tasks that ended in silence."""
    work_undone: int
    """The answers that followed work which was not done."""

    @property
    def harm(self) -> tuple[int, ...]:
        """Returns the key that ranks the worst chats: lost tasks, wrong calls, undone work, and then wasted steps.

        A repair costs nothing, so it only breaks a tie.
        """
        wasted = self.turns_died + self.refused + self.loops + self.steps_saved
        return self.tasks_lost, self.ran_damaged, self.work_undone, wasted, self.repaired


class Report:
    def __init__(self, replay: Replay | None = None) -> None:
        self._replay = replay or Replay()
        self._totals: Counter[str] = Counter()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._tools: dict[str, Counter[str]] = defaultdict(Counter)
        self._faulty: list[Score] = []
        self._unreadable: list[Unreadable] = []

    def read(self, path: Path) -> Iterator[Unreadable | None]:
        """Adds the chats at the path to the report.

        It yields once for each file, so that the caller can show progress: the problem if the file is unreadable, and
        else None.
        """
        for file in saved_chats.files(path):
            try:
                chat = saved_chats.read(file)
            except (OSError, ValueError) as error:
                problem = Unreadable(str(file), getattr(error, "strerror", None) or str(error))
                self._totals["unreadable_files"] += 1
                self._unreadable = [*self._unreadable, problem][:MAX_UNREADABLE]
                yield problem
            else:
                self._add(file, chat, self._replay.of(chat))
                yield None

    def _add(self, file: Path, chat: saved_chats.SavedChat, found: Findings) -> None:
        replies = [each for turn in found.turns for each in turn.replies]
        loops = [turn.loop for turn in found.turns if turn.loop]
        for task in found.tasks:
            self._add_task(task)
        for each in replies:
            self._add_reply(each)
        outcomes = Counter(outcome(each.verdict) for each in replies)
        self._counts["loop_rules"].update(loop.rule for loop in loops)
        sums: dict[str, Any] = {
            "replies": len(replies),
            "turns_died": sum(turn.ending == Ending.DIED for turn in found.turns),
            "ran_damaged": sum(map(record.ran_damaged, replies)),
            "loops": len(loops),
            "steps_saved": sum(loop.steps_saved for loop in loops),
        }
        swallowed = list(record.swallowed_commands(replies))
        self._totals.update(swallowed_commands=len(swallowed), swallowed_after_job_ended=sum(swallowed))
        outside = sum(len(turn.replies) for turn in found.stray_turns)
        self._totals.update(sums, chats=1, turns=len(found.turns), outside_tasks=outside)
        self._totals.update(not_judged=chat.replies_not_kept, tasks_not_judged=chat.tasks_not_kept)
        names = chat.id[:_NAME_LENGTH], chat.name[:_NAME_LENGTH], str(file)
        rules = list(dict.fromkeys(loop.rule for loop in loops))
        sums["tasks_lost"] = sum(task.ending == Ending.DIED for task in found.tasks)
        sums["work_undone"] = sum(task.ending == Ending.ANSWERED and bool(task.not_done) for task in found.tasks)
        score = Score(*names, repaired=outcomes["repaired"], refused=outcomes["refused"], loop_rules=rules, **sums)
        if any(score.harm):
            self._totals["chats_with_faults"] += 1
            self._faulty.append(score)

    def _add_task(self, task: ReplayedTask) -> None:
        counts = self._counts
        counts["endings"][task.ending] += 1
        counts["affected" if task.is_affected else "clean"][task.treatment] += 1
        if not task.is_affected:
            counts["clean_asked_about"].update(sorted(task.questions))
            self._totals["clean_but_at_risk"] += task.is_at_risk
        if task.ending == Ending.ANSWERED:
            counts["answered_stop_rules"].update(sorted(task.stop_rules))
            self._totals["answered_but_stopped"] += bool(task.stop_rules)
            self._totals["answered_with_work_undone"] += bool(task.not_done)

    def _add_reply(self, judged: Judged) -> None:
        result = outcome(judged.verdict)
        self._counts["outcomes"][result] += 1
        self._counts["bare_host"][judged.fate] += 1
        self._counts["causes" if result == "refused" else "fixes"].update(map(str, reasons(judged.verdict)))
        self._totals["from_log"] += judged.step.is_from_log
        self._totals["narrated_calls"] += judged.is_narrated
        self._totals["narrated_calls_asked"] += judged.is_narrated and isinstance(judged.verdict, Refusal)
        if tool := (judged.tool or "")[:_NAME_LENGTH]:
            self._tools[tool if tool in self._tools or len(self._tools) < MAX_TOOLS else "other"][result] += 1

    def _tasks(self) -> dict[str, Any]:
        counts = self._counts
        return {
            "total": counts["endings"].total(),
            **{key: {each: counts[key][each] for each in _TREATMENTS} for key in ("affected", "clean")},
            "endings": {str(each): counts["endings"][each] for each in Ending},
            **{
                key: self._totals[key]
                for key in ("clean_but_at_risk", "answered_with_work_undone", "answered_but_stopped")
            },
            **{key: dict(counts[key].most_common()) for key in ("answered_stop_rules", "clean_asked_about")},
        }

    def as_dict(self) -> dict[str, Any]:
        tools = [
            {"tool": tool, "replies": counts.total(), **{key: counts[key] for key in ("clean", "repaired", "refused")}}
            for tool, counts in self._tools.items()
        ]
        ranked = [asdict(each) for each in sorted(self._faulty, key=lambda each: (each.harm, each.file), reverse=True)]
        return {
            "tasks": self._tasks(),
            **{key: self._totals[key] for key in _TOTALS},
            "bare_host": {str(each): self._counts["bare_host"][each] for each in Fate},
            "outcomes": {key: self._counts["outcomes"][key] for key in OUTCOMES},
            **{key: dict(self._counts[key].most_common()) for key in ("fixes", "causes", "loop_rules")},
            "tools": sorted(tools, key=lambda row: (row["refused"], row["repaired"], row["replies"]), reverse=True),
            "worst_chats": ranked[:WORST],
            "other_chats": ranked[WORST:],
            "unreadable": [asdict(problem) for problem in self._unreadable],
        }
