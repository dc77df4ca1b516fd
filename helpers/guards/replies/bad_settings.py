"""Tell the user once of each setting that was ignored."""

from dataclasses import dataclass, field

from ...host.notices import Notice
from ..turn import Turn


@dataclass
class Told:
    problems: set[str] = field(default_factory=set)


def tell(turn: Turn, event: None) -> None:
    told = turn.for_chat(Told).problems
    for problem in turn.loaded.problems:
        if problem not in told:
            told.add(problem)
            turn.effects.warn_user(Notice("Misformat Guard: a setting was ignored", problem))
