"""The sum of many chats, in memory that does not grow with their number."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.verdict import OUTCOMES, outcome, reasons
from . import saved_chats
from .replay import Findings, Replay

WORST, MAX_TOOLS, MAX_UNREADABLE = 10, 200, 100
_NAME_LENGTH = 200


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

    @property
    def harm(self) -> tuple[int, int, int]:
        """Returns the key that ranks the worst chats: wrong calls first, then wasted steps.

        A repair costs nothing, so it only breaks a tie.
        """
        return self.ran_damaged, self.turns_died + self.refused + self.loops + self.steps_saved, self.repaired


class Report:
    def __init__(self, replay: Replay | None = None) -> None:
        self._replay = replay or Replay()
        self._totals: Counter[str] = Counter()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._tools: dict[str, Counter[str]] = defaultdict(Counter)
        self._worst: list[Score] = []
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
        outcomes = Counter(outcome(each.verdict) for each in found.replies)
        self._counts["outcomes"].update(outcomes)
        self._counts["loop_rules"].update(str(loop.rule) for loop in found.loops)
        for each in found.replies:
            result = outcome(each.verdict)
            self._counts["causes" if result == "refused" else "fixes"].update(map(str, reasons(each.verdict)))
            if tool := (each.tool or "")[:_NAME_LENGTH]:
                self._tools[tool if tool in self._tools or len(self._tools) < MAX_TOOLS else "other"][result] += 1
        sums: dict[str, Any] = {
            "replies": len(found.replies),
            "turns_died": found.turns_died,
            "ran_damaged": found.ran_damaged,
            "loops": len(found.loops),
            "steps_saved": sum(loop.steps_saved for loop in found.loops),
        }
        self._totals.update(sums, chats=1, turns=len(chat.turns), not_judged=chat.shortened)
        names = chat.id[:_NAME_LENGTH], chat.name[:_NAME_LENGTH], str(file)
        rules = list(dict.fromkeys(str(loop.rule) for loop in found.loops))
        score = Score(*names, repaired=outcomes["repaired"], refused=outcomes["refused"], loop_rules=rules, **sums)
        if any(score.harm):
            self._totals["chats_with_faults"] += 1
            self._worst = sorted([*self._worst, score], key=lambda each: (each.harm, each.file), reverse=True)[:WORST]

    def as_dict(self) -> dict[str, Any]:
        totals = ("chats", "turns", "replies", "not_judged", "turns_died", "loops", "steps_saved", "unreadable_files")
        tools = [
            {"tool": tool, "replies": counts.total(), **{key: counts[key] for key in ("clean", "repaired", "refused")}}
            for tool, counts in self._tools.items()
        ]
        return {
            **{key: self._totals[key] for key in (*totals, "ran_damaged", "chats_with_faults")},
            "outcomes": {key: self._counts["outcomes"][key] for key in OUTCOMES},
            **{key: dict(self._counts[key].most_common()) for key in ("fixes", "causes", "loop_rules")},
            "tools": sorted(tools, key=lambda row: (row["refused"], row["repaired"], row["replies"]), reverse=True),
            "worst_chats": [asdict(score) for score in self._worst],
            "unreadable": [asdict(problem) for problem in self._unreadable],
        }
