"""Remember what the editor has shown: it is the proof of what is wrong with an edit."""

import posixpath
from collections import deque
from dataclasses import dataclass, field

from ...core.calls import listings, stock
from ...core.verdict import Call
from ...host.tool_call import ToolResult
from ..decisions import Add
from ..turn import Turn

_KEPT = 30


@dataclass
class Shown:
    recent: deque[listings.Listing] = field(default_factory=lambda: deque(maxlen=_KEPT))


def note(turn: Turn, result: ToolResult) -> Add | None:
    """After a patch of a file that it has not seen, a weak model guesses again or gives up."""
    if result.tool not in stock.EDITORS or not (listing := listings.in_result(result.text)):
        return None
    recent, read = turn.for_chat(Shown).recent, Call(result.tool, {"action": "read", "path": listing[0]})
    was_blind = listing[1] == listings.MISSED and not listings.of_file(read, recent)
    recent.append(listing)
    return Add(turn.agent.prompt("read_first", call=read.to_json())) if was_blind else None


def named_in(turn: Turn, reply: str) -> tuple[listings.Listing, ...]:
    return tuple(each for each in turn.for_chat(Shown).recent if posixpath.basename(each[0]) in reply)
