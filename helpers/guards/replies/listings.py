"""Remember what the editor has shown: it is the proof that numbers in an edit are not the file's own."""

import posixpath
from collections import deque
from dataclasses import dataclass, field

from ...core.calls import line_numbers, stock
from ...host.tool_call import ToolResult
from ..turn import Turn

_KEPT = 30


@dataclass
class Shown:
    listings: deque[line_numbers.Listing] = field(default_factory=lambda: deque(maxlen=_KEPT))


def note(turn: Turn, result: ToolResult) -> None:
    if result.tool in stock.EDITORS and (listing := line_numbers.listing(result.text)):
        turn.for_chat(Shown).listings.append(listing)


def named_in(turn: Turn, reply: str) -> tuple[line_numbers.Listing, ...]:
    return tuple(each for each in turn.for_chat(Shown).listings if posixpath.basename(each[0]) in reply)
