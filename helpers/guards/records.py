"""Write down what happened in a turn, with secrets masked first."""

import asyncio
import time
import uuid
from dataclasses import replace
from typing import Any

from ..core.loops.periodic_text import Loop
from ..core.verdict import Call, Refusal, Verdict, outcome, reasons
from ..host import plugin
from ..host.chat import Chat
from ..review import explain
from ..store import incidents
from ..store.entries import Entry, EventKind, Fate, clip
from ..store.ledger import LEDGER
from .boundary import hook
from .state import ReadCall
from .turn import Turn

HISTORY_LENGTH = 20
_NAME_LENGTH = 120
_COUNTERS = {"repaired": ("misformats", "repairs"), "refused": ("misformats", "repair_failures")}


def count(turn: Turn, *counters: str) -> None:
    if turn.settings.stats_enabled:
        LEDGER.record(Entry(counters=counters))


def event(turn: Turn, kind: EventKind, result: str, note: str, *counters: str, tool: str = "") -> None:
    if turn.settings.stats_enabled:
        entry = Entry(counters, result, _model(turn), kind=kind, chat=turn.chat.id)
        LEDGER.record(replace(entry, tool=_name(turn, tool), note=turn.screen.text(note)))


def extra_request(turn: Turn, tokens: int, *counters: str) -> None:
    """A request that a right reply would have spared."""
    if turn.settings.stats_enabled:
        LEDGER.record(Entry(counters, model=_model(turn), extra_requests=1, extra_tokens=tokens))


def reply(turn: Turn, raw: str, verdict: Verdict) -> None:
    result, names = outcome(verdict), tuple(map(str, reasons(verdict)))
    if turn.settings.verbose:
        plugin.say(f"reply {result}. {explain(verdict, turn.label)}")
    if not turn.settings.stats_enabled:
        return
    entry = Entry(_COUNTERS.get(result, ()), result, _model(turn), names)
    if isinstance(verdict, Refusal):
        entry = replace(entry, extra_requests=1, extra_tokens=turn.step.tokens)
    else:
        entry = replace(entry, call=uuid.uuid4().hex, fate=Fate.NOT_STARTED)
        turn.step.read_calls.append(ReadCall(entry.call, raw, verdict))
    if names:
        entry = _with_texts(turn, entry, raw, verdict)
        reason = explain(verdict, turn.label)
        noted = {"time": round(time.time()), "outcome": result, "reasons": list(names), "reason": reason}
        turn.chat.save("history", [*history(turn.chat), noted][-HISTORY_LENGTH:])
    LEDGER.record(entry)


def blocked(turn: Turn, why: str) -> None:
    """The call that is next in this step does not run."""
    if turn.step.read_calls:
        call = turn.step.read_calls.pop(0)
        entry = Entry(("blocked_calls",), outcome(call.verdict), _model(turn), call=call.id, fate=Fate.BLOCKED)
        entry = replace(entry, note=turn.screen.text(why), extra_requests=1, extra_tokens=turn.step.tokens)
        LEDGER.record(_with_texts(turn, entry, call.raw, call.verdict))


@hook(lambda settings: settings.stats_enabled)
def note_start(turn: Turn) -> None:
    """After every other plugin's hook, so nothing more stands between the call and its tool."""
    if turn.step.read_calls and not turn.step.call_refused:
        call = turn.step.read_calls.pop(0)
        if reasons(call.verdict):
            LEDGER.record(Entry(call=call.id, fate=Fate.RAN))


def history(chat: Chat) -> list[dict[str, Any]]:
    return list(chat.load("history") or ())


async def incident(turn: Turn, tool: str, place: str, loop: Loop, text: str, result: str) -> None:
    if turn.settings.stats_enabled:
        names = _name(turn, tool), _name(turn, place)
        await asyncio.to_thread(
            incidents.save, *names, loop, turn.screen.text(text), result, turn.settings.degeneracy.incidents
        )


def _with_texts(turn: Turn, entry: Entry, raw: str, verdict: Verdict) -> Entry:
    call = verdict if isinstance(verdict, Call) else verdict.call if isinstance(verdict, Refusal) else None
    entry = replace(
        entry, chat=turn.chat.id, before=clip(turn.screen.text(raw)), tool=_name(turn, call.name) if call else ""
    )
    if isinstance(verdict, Call) and verdict.fixes:
        return replace(entry, after=clip(turn.screen.text(verdict.to_json(2 if "\n " in raw[:40] else None))))
    return entry


def _model(turn: Turn) -> str:
    """Part of every entry, so it is spared the look at every project."""
    return turn.chat.masked(turn.step.model or turn.agent.model_name)[:_NAME_LENGTH]


def _name(turn: Turn, name: str) -> str:
    return turn.screen.text(name)[:_NAME_LENGTH]
