"""The executor under `watch_only`: it writes down what would have been done, and the host goes its own way."""

from dataclasses import dataclass
from typing import Any

from ...core.calls import stock
from ...core.loops import results
from ...host.chat_model import Request
from ...host.lines import Ruling
from ...host.messages import SystemPrompt
from ...host.tool_call import ToolResult
from .. import decisions as d
from ..turn import Turn
from . import records


@dataclass
class Seen:
    is_noted: bool = False


async def carry_out(turn: Turn, event: Any, decision: d.Decision) -> d.Decisions:
    match decision:
        case d.Continue() | d.Propose():
            return decision.otherwise
        case d.AskUser(_, then):
            decided = then(Ruling.NOBODY)
            return (
                tuple(each for each in decided if isinstance(each, d.Block)) if isinstance(decided, tuple) else decided
            )
        # The safety net sees the same reply again.
        case d.Accept(judged) | d.AskAgain(judged) if _is_first(turn.for_step(Seen)):
            records.reply(turn, judged, event.model)
        case d.AcceptNative(calls):
            for judged in calls:
                records.reply(turn, judged, event.model)
        case d.KeepFlaw():
            await records.keep(turn, decision)
        case d.CountTurn() if not turn.for_message(Seen).is_noted:
            await records.keep(turn, decision)
        case d.Block():
            records.blocked(turn, decision.reason, decision.case)
        case d.Warn(record=d.Record() as record) if not turn.for_message(Seen).is_noted:
            records.event(turn, record)
        # The turn would not have got any further.
        case d.Stop(record=record) if _is_first(turn.for_message(Seen)):
            records.event(turn, record)
    return None


def hide_own_tools(turn: Turn, event: Any) -> None:
    """The host offers the tools of every plugin that is on, and lists them again after an unknown tool."""
    if isinstance(event, Request):
        event.drop_tools(stock.OWN_TOOLS)
    elif isinstance(event, SystemPrompt) or (isinstance(event, ToolResult) and results.says_unknown_tool(event.text)):
        for tool in stock.OWN_TOOLS:
            event.remove(f"\n\n{turn.agent.tool_prompt(tool)}")


def _is_first(seen: Seen) -> bool:
    was_noted, seen.is_noted = seen.is_noted, True
    return not was_noted
