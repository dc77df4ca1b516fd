"""Tell the user once of each setting that was ignored."""

from dataclasses import dataclass, field

from ...host.lines import Line
from ..decisions import Decisions, Tell
from ..turn import Turn


@dataclass
class Told:
    problems: set[str] = field(default_factory=set)


def tell(turn: Turn, event: None) -> Decisions:
    told = turn.for_chat(Told).problems
    new = [problem for problem in turn.loaded.problems if problem not in told]
    told.update(new)
    return tuple(Tell(Line("Misformat Guard: a setting was ignored", problem)) for problem in new)
