"""Remember what the editor has shown: it is the proof of what is wrong with an edit."""

import posixpath
from collections import deque
from dataclasses import dataclass, field

from ...core.calls import listings, stock
from ...host.tool_call import ToolResult
from ..turn import Turn

_KEPT = 30


@dataclass
class Shown:
    recent: deque[listings.Listing] = field(default_factory=lambda: deque(maxlen=_KEPT))


def note(turn: Turn, result: ToolResult) -> None:
    if result.tool in stock.EDITORS and (listing := listings.in_result(result.text)):
        turn.for_chat(Shown).recent.append(listing)


def named_in(turn: Turn, reply: str) -> tuple[listings.Listing, ...]:
    return tuple(each for each in turn.for_chat(Shown).recent if posixpath.basename(each[0]) in reply)
