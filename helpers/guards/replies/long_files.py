"""A file that does not fit into one reply, and could not be continued, is written in parts.

The editor cannot append, and an insert by line number needs a fresh read and a final line break. A mark does not.
"""

from dataclasses import dataclass

from ... import cases
from ...core import partial
from ...core.calls import listings, stock
from ...core.verdict import Call, Cause
from ...host.messages import AddedWarning
from ...host.tool_call import ToolCall, ToolResult
from ...store.entries import EventKind
from ..decisions import Add, Record, Stop
from ..turn import Turn

MARK = "@@MORE@@"
MAX_CUTS = 3


@dataclass
class Parts:
    cuts_in_a_row: int = 0
    most: int = 0
    """Characters in a part. 0 until the model has been told to write parts."""
    is_open: bool = False


def advice(turn: Turn, raw: str) -> str | None:
    if (tool := partial.tool(raw, turn.tools)) not in stock.EDITORS:
        return None
    parts = turn.for_model(Parts)
    half = max(100, len(raw) // 200 * 50)
    parts.most = min(parts.most or half, half)
    return turn.agent.prompt("in_parts", tool=tool, mark=MARK, most=parts.most)


def note_call(turn: Turn, call: ToolCall) -> None:
    parts = turn.for_model(Parts)
    parts.cuts_in_a_row = 0
    parts.is_open = bool(parts.most) and any(MARK in str(call.args.get(key)) for key in ("content", "new_text"))


def ask_for_next(turn: Turn, result: ToolResult) -> Add | None:
    parts = turn.for_model(Parts)
    if not parts.is_open or not (listing := listings.in_result(result.text)) or listing[1] == listings.MISSED:
        return None
    args = {"action": "patch", "path": listing[0], "old_text": MARK, "new_text": f"the next lines\n{MARK}"}
    return Add(turn.agent.prompt("next_part", call=Call(result.tool, args).to_json(), mark=MARK, most=parts.most))


def count_cut(turn: Turn, added: AddedWarning) -> Stop | None:
    """Each try starts from nothing, and costs a whole reply."""
    refusal, parts = turn.last_refusal, turn.for_model(Parts)
    if refusal is None or added.text != turn.agent.misformat_warning:
        return None
    parts.cuts_in_a_row = parts.cuts_in_a_row + 1 if refusal.cause == Cause.CUT_OFF else 0
    if not turn.settings.give_up_after or parts.cuts_in_a_row < MAX_CUTS:
        return None
    case = cases.limit("cut-off replies in a row", MAX_CUTS, parts.cuts_in_a_row)
    record = Record(EventKind.GIVE_UP, "stopped", f"{MAX_CUTS} replies in a row were cut off", case, "aborts")
    return Stop(f"{turn.agent.prompt('stop.cut_off', count=MAX_CUTS)}\n\n{turn.agent.prompt('stop.shorter')}", record)
