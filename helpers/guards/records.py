"""Write down what happened in a turn, with secrets masked first."""

import asyncio
import time
from typing import Any

from ..core.loops.periodic_text import Loop
from ..core.verdict import Call, Refusal, Verdict, outcome, reasons
from ..host import plugin
from ..host.chat import Chat
from ..review import explain
from ..store import incidents
from ..store.ledger import LEDGER, Entry, clip
from .turn import Turn

HISTORY_LENGTH = 20
_NAME_LENGTH = 120
_COUNTERS = {"repaired": ("misformats", "repairs"), "refused": ("misformats", "repair_failures")}


def count(turn: Turn, *counters: str) -> None:
    if turn.settings.stats_enabled:
        LEDGER.record(Entry(counters=counters))


def reply(turn: Turn, raw: str, verdict: Verdict, model: str = "") -> None:
    result, names = outcome(verdict), tuple(map(str, reasons(verdict)))
    if turn.settings.verbose:
        plugin.say(f"reply {result}. {explain(verdict, turn.label)}")
    if not turn.settings.stats_enabled:
        return
    details: dict[str, Any] = {}
    if names:
        details = {"chat": turn.chat.id, "before": clip(turn.chat.masked(raw))}
        if isinstance(verdict, Call):
            indent = 2 if "\n " in raw[:40] else None
            details |= {"tool": _name(turn, verdict.name), "after": clip(turn.chat.masked(verdict.to_json(indent)))}
        elif isinstance(verdict, Refusal) and verdict.call:
            details["tool"] = _name(turn, verdict.call.name)
        entry = {
            "time": round(time.time()),
            "outcome": result,
            "reasons": list(names),
            "reason": explain(verdict, turn.label),
        }
        turn.chat.save("history", [*history(turn.chat), entry][-HISTORY_LENGTH:])
    LEDGER.record(
        Entry(_COUNTERS.get(result, ()), result, _name(turn, model or turn.agent.model_name), names, **details)
    )


def history(chat: Chat) -> list[dict[str, Any]]:
    return list(chat.load("history") or ())


async def incident(turn: Turn, tool: str, place: str, loop: Loop, text: str, result: str) -> None:
    if turn.settings.stats_enabled:
        names = _name(turn, tool), _name(turn, place)
        await asyncio.to_thread(
            incidents.save, *names, loop, turn.chat.masked(text), result, turn.settings.degeneracy.incidents
        )


def _name(turn: Turn, name: str) -> str:
    return turn.chat.masked(name)[:_NAME_LENGTH]
