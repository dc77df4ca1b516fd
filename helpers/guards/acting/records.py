"""Write down what happened in a turn, with secrets masked first."""

import asyncio
import time
import uuid
from dataclasses import dataclass, field, replace
from typing import Any

from ... import cases
from ...core.verdict import Call, Refusal, outcome, reasons
from ...host import plugin
from ...host.chat import Chat
from ...review import explain
from ...store import flaws, incidents
from ...store.entries import Entry, Fate, TurnEnd, clip
from ...store.ledger import LEDGER
from ..decisions import Count, CountTurn, Incident, Judged, KeepFlaw, Record, Settle
from ..turn import Turn

HISTORY_LENGTH = 20
_NAME_LENGTH = 120
_COUNTERS = {"repaired": ("misformats", "repairs"), "refused": ("misformats", "repair_failures")}


@dataclass
class Noted:
    model: str = ""
    was_refused: bool = False
    calls: list[tuple[str, Judged]] = field(default_factory=list)
    """In the ledger under that id, and not yet at their tools."""


async def keep(turn: Turn, decision: Record | Count | CountTurn | Settle | Incident | KeepFlaw) -> None:
    match decision:
        case Record():
            event(turn, decision)
        case Count(counter):
            count(turn, counter)
        # Where we only watch, the host ends a turn on a reply that we would have refused.
        case CountTurn(end) if end == TurnEnd.STOPPED or not turn.for_step(Noted).was_refused:
            _write(turn, Entry(model=_model(turn), turn=end))
        case Settle("") if calls := turn.for_step(Noted).calls:
            call, judged = calls.pop(0)
            if reasons(judged.verdict):
                _write(turn, Entry(call=call, fate=Fate.RAN))
        case Settle(held_back):
            blocked(turn, held_back)
        case KeepFlaw(model, flaw) if turn.settings.stats_enabled:
            flaws.keep(model, flaw and {**flaw, "message": turn.screen.text(flaw["message"])})
        case Incident(tool, place, loop, text, result) if turn.settings.stats_enabled:
            names, kept = (_name(turn, tool), _name(turn, place)), turn.settings.degeneracy.incidents
            await asyncio.to_thread(incidents.save, *names, loop, turn.screen.text(text), result, kept)


def count(turn: Turn, *counters: str) -> None:
    _write(turn, Entry(counters))


def event(turn: Turn, record: Record) -> None:
    counter = "watched_stops" * (record.outcome == "stopped") if turn.settings.watch_only else record.counter
    entry = Entry((counter,) if counter else (), record.outcome, _model(turn), kind=record.kind, chat=turn.chat.id)
    case = case_of(turn, record.case) if isinstance(record.case, Judged) else record.case
    _write(
        turn, replace(entry, tool=_name(turn, record.tool), note=turn.screen.text(record.note).replace("`", "")), case
    )


def extra_request(turn: Turn, tokens: int, *counters: str) -> None:
    """A request that a right reply would have spared."""
    _write(turn, Entry(counters, model=_model(turn), extra_requests=1, extra_tokens=tokens))


def reply(turn: Turn, judged: Judged, model: str) -> None:
    noted, verdict, is_watched = turn.for_step(Noted), judged.verdict, turn.settings.watch_only
    noted.model, result, names = model or noted.model, outcome(verdict), tuple(map(str, reasons(verdict)))
    if turn.settings.verbose:
        plugin.say(f"reply {result}. {explain(verdict, turn.label)}")
    if not turn.settings.stats_enabled:
        return
    entry = Entry(_COUNTERS.get(result, ())[: 1 if is_watched else 2], result, _model(turn), names)
    if isinstance(verdict, Refusal):
        entry, noted.was_refused = _with_cost(turn, entry), True
    else:
        entry = replace(entry, call=uuid.uuid4().hex, fate="" if is_watched else Fate.NOT_STARTED)
        noted.calls.append((entry.call, judged))
    if names and not is_watched:
        reason = explain(verdict, turn.label)
        misformat = {"time": round(time.time()), "outcome": result, "reasons": list(names), "reason": reason}
        turn.chat.save("history", [*history(turn.chat), misformat][-HISTORY_LENGTH:])
    _write(turn, _with_texts(turn, entry, judged) if names else entry, case_of(turn, judged) if names else None)


def blocked(turn: Turn, why: str, case: cases.Case | None = None) -> None:
    """The call that is next in this step does not run."""
    if calls := turn.for_step(Noted).calls:
        call, judged = calls.pop(0)
        counter = "watched_blocks" if turn.settings.watch_only else "blocked_calls"
        entry = Entry((counter,), outcome(judged.verdict), _model(turn), call=call, fate=Fate.BLOCKED)
        entry = _with_texts(turn, _with_cost(turn, replace(entry, note=turn.screen.text(why))), judged)
        _write(turn, entry, case or case_of(turn, judged))


def history(chat: Chat) -> list[dict[str, Any]]:
    return list(chat.load("history") or ())


def case_of(turn: Turn, judged: Judged) -> cases.Case:
    if judged.case:
        return judged.case
    call = judged.verdict.call if isinstance(judged.verdict, Refusal) else judged.verdict
    tools = turn.tools.described(f"{judged.raw} {getattr(call, 'name', '')}")
    rules = replace(turn.ladder.rules, trust_text_around_call=True) if judged.is_trusted else turn.ladder.rules
    return cases.reply(judged.reply, judged.verdict, rules, tools, judged.proposed, judged.is_native)


def _write(turn: Turn, entry: Entry, case: cases.Case | None = None) -> None:
    if turn.settings.stats_enabled:
        evidence = cases.to_text(case, turn.screen.value) if case else ""
        LEDGER.record(replace(entry, evidence=evidence, watched=turn.settings.watch_only))


def _with_cost(turn: Turn, entry: Entry) -> Entry:
    if turn.settings.watch_only:
        return entry
    return replace(entry, extra_requests=1, extra_tokens=turn.spending.last_tokens)


def _with_texts(turn: Turn, entry: Entry, judged: Judged) -> Entry:
    verdict, raw = judged.verdict, judged.raw
    call = verdict if isinstance(verdict, Call) else verdict.call if isinstance(verdict, Refusal) else None
    tool = _name(turn, call.name) if call else ""
    entry = replace(entry, chat=turn.chat.id, before=clip(turn.screen.text(raw)), tool=tool)
    if isinstance(verdict, Call) and verdict.fixes:
        return replace(entry, after=clip(turn.screen.text(verdict.to_json(2 if "\n " in raw[:40] else None))))
    return entry


def _model(turn: Turn) -> str:
    return _name(turn, turn.for_step(Noted).model or turn.agent.model_name)


def _name(turn: Turn, name: str) -> str:
    return turn.screen.text(name)[:_NAME_LENGTH]
