"""Remember what the editor has shown: it is the proof of what is wrong with an edit."""

import posixpath
from collections import deque
from dataclasses import dataclass, field

from ...core.verdict import Call
from ...core.work import stock
from ...core.work.edits import listings
from ...host.tool_call import ToolResult
from ..turn import Turn

_KEPT = 30


@dataclass
class Listings:
    recent: deque[listings.Listing] = field(default_factory=lambda: deque(maxlen=_KEPT))


def note(turn: Turn, result: ToolResult) -> None:
    """Keeps a listing. After a failed patch of a file that it has not seen, the model is told how to read it."""
    if result.tool not in stock.EDITORS or not (listing := listings.in_result(result.text)):
        return
    recent, read = turn.for_chat(Listings).recent, Call(result.tool, {"action": "read", "path": listing[0]})
    was_blind = listing[1] == listings.MISSED and not listings.of_file(read, recent)
    recent.append(listing)
    if was_blind:
        turn.effects.add_text(result, turn.agent.prompt("read_first", call=read.to_json()))


def named_in(turn: Turn, reply: str) -> tuple[listings.Listing, ...]:
    return tuple(each for each in turn.for_chat(Listings).recent if posixpath.basename(each[0]) in reply)
