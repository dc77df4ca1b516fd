"""Write down what happened in a turn, with secrets masked first. A failure to do so never changes the turn."""

import time
import uuid
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from .. import cases
from ..core.loops.periodic_text import Loop
from ..core.verdict import Call, Refusal, outcome, reasons
from ..host import plugin
from ..host.chat import Chat
from ..review import explain
from ..store import incidents, setup_faults
from ..store.entries import Entry, EventKind, Fate, TurnEnd
from ..store.ledger import LEDGER
from ..store.masking import masked
from .faults import contained
from .outcomes import Event, JudgedReply

if TYPE_CHECKING:
    from .turn import Turn

HISTORY_LENGTH = 20
_COUNTERS = {"repaired": "repairs", "refused": "repair_failures"}


@dataclass
class Recorded:
    model: str = ""
    was_refused: bool = False
    calls: list[tuple[str, JudgedReply]] = field(default_factory=list)
    """The calls that are in the ledger under that id, and have not reached their tools yet."""
    tokens: int = 0
    """What this step's request cost."""


def recent_misformats(chat: Chat) -> list[dict[str, Any]]:
    return list(chat.load("history") or ())


class Records:
    def __init__(self, turn: "Turn") -> None:
        self._turn, self._step, self._is_watched = turn, turn.for_step(Recorded), turn.settings.watch_only

    def count(self, *counters: str) -> None:
        self._write(Entry(counters))

    def note_cost(self, tokens: int) -> None:
        """Notes what this step's request cost, which is wasted if its reply is refused or blocked."""
        self._step.tokens = tokens

    @contained("records")
    def count_extra_request(self, tokens: int, *counters: str) -> None:
        """Counts a request that a right reply would have spared."""
        self._write(Entry(counters, model=self._model, extra_requests=1, extra_tokens=tokens))

    @contained("records")
    def count_turn(self, end: TurnEnd) -> None:
        """Counts a turn that ended without a stop of ours."""
        if end == TurnEnd.STOPPED:
            self._record_hosts_stop()
        elif stuck := self._turn.stuck_model:
            self._write(Entry(model=stuck, turn=TurnEnd.HANDED_OVER))
        # Where we only watch, the host ends a turn on a reply that we would have refused.
        elif not self._step.was_refused:
            self._write(Entry(model=self._model, turn=end))

    @contained("records")
    def record(self, event: Event) -> None:
        counter = event.counter
        if self._is_watched:
            counter = "watched_stops" if event.outcome == "stopped" else ""
        model = self._turn.stuck_model if event.outcome == TurnEnd.STOPPED else ""
        entry = Entry((counter,) if counter else (), event.outcome, model or self._model, kind=event.kind)
        case = self._case_of(event.case) if isinstance(event.case, JudgedReply) else event.case
        self._write(replace(entry, chat=self._turn.chat.id, tool=event.tool, note=event.note.replace("`", "")), case)

    @contained("records")
    def record_reply(self, judged: JudgedReply, model: str) -> None:
        turn, verdict = self._turn, judged.verdict
        result, names = outcome(verdict), tuple(map(str, reasons(verdict)))
        self._step.model = model or self._step.model
        if turn.settings.verbose:
            plugin.say(f"reply {result}. {explain(verdict, turn.label)}")
        if not turn.settings.stats_enabled:
            return
        entry = Entry((), result, self._model, names)
        if result in _COUNTERS:
            entry = replace(entry, counters=("misformats",) if self._is_watched else ("misformats", _COUNTERS[result]))
        if isinstance(verdict, Refusal):
            entry, self._step.was_refused = self._with_cost(entry), True
        else:
            entry = replace(entry, call=uuid.uuid4().hex, fate="" if self._is_watched else Fate.NOT_STARTED)
            self._step.calls.append((entry.call, judged))
        if not names:
            self._write(entry)
            return
        if not self._is_watched:
            reason = explain(verdict, turn.label)
            misformat = {"time": round(time.time()), "outcome": result, "reasons": list(names), "reason": reason}
            turn.chat.save("history", [*recent_misformats(turn.chat), misformat][-HISTORY_LENGTH:])
        self._write(self._with_texts(entry, judged), self._case_of(judged))

    def record_started(self) -> None:
        """Records that this step's next call has reached its tool."""
        if self._step.calls:
            call, judged = self._step.calls.pop(0)
            if reasons(judged.verdict):
                self._write(Entry(call=call, fate=Fate.RAN))

    @contained("records")
    def record_blocked(self, why: str, case: cases.Case | None = None) -> None:
        """Records that this step's next call does not run."""
        if self._step.calls:
            call, judged = self._step.calls.pop(0)
            counter = "watched_blocks" if self._is_watched else "blocked_calls"
            entry = Entry((counter,), outcome(judged.verdict), self._model, call=call, fate=Fate.BLOCKED)
            entry = self._with_cost(replace(entry, note=why))
            self._write(self._with_texts(entry, judged), case or self._case_of(judged))

    @contained("records")
    def save_incident(self, tool: str, place: str, loop: Loop, text: str, result: str) -> None:
        turn = self._turn
        if turn.settings.stats_enabled:
            kept = turn.settings.degeneracy.incidents
            incidents.save(tool, place, loop, text, result, kept, turn.mask.value)

    @contained("records")
    def keep_setup_fault(self, model: str, fault: dict[str, Any] | None) -> None:
        """Shows the fault beside its model on the dashboard. None says that it has been mended."""
        if self._turn.settings.stats_enabled:
            setup_faults.keep(model, fault and masked(fault, self._turn.mask.value, is_new=True))

    def _record_hosts_stop(self) -> None:
        """Records that the host's breaker ended the turn. That really happened, even where we only watch."""
        if self._turn.settings.stats_enabled:
            note = "Agent Zero gave an error after too many unusable replies in a row"
            model = self._turn.stuck_model or self._model
            entry = Entry(("host_stops",), TurnEnd.STOPPED, model, kind=EventKind.GIVE_UP, note=note)
            self._store(replace(entry, chat=self._turn.chat.id))

    def _case_of(self, judged: JudgedReply) -> cases.Case:
        if judged.case:
            return judged.case
        call = judged.verdict.call if isinstance(judged.verdict, Refusal) else judged.verdict
        tools, rules = (
            self._turn.tools.described(f"{judged.raw} {getattr(call, 'name', '')}"),
            self._turn.reviewer.rules,
        )
        if judged.is_trusted:
            rules = replace(rules, trust_text_around_call=True)
        return cases.reply(judged.reply, judged.verdict, rules, tools, judged.proposed, judged.is_native)

    def _write(self, entry: Entry, case: cases.Case | None = None) -> None:
        if self._turn.settings.stats_enabled:
            self._store(replace(entry, watched=self._is_watched), case)

    def _store(self, entry: Entry, case: cases.Case | None = None) -> None:
        if entry.model or entry.chat:
            entry = Entry(**masked(vars(entry) | {"evidence": case or ""}, self._turn.mask.value, is_new=True))
        LEDGER.record(entry)

    def _with_cost(self, entry: Entry) -> Entry:
        return entry if self._is_watched else replace(entry, extra_requests=1, extra_tokens=self._step.tokens)

    def _with_texts(self, entry: Entry, judged: JudgedReply) -> Entry:
        verdict, raw = judged.verdict, judged.raw
        call = verdict.call if isinstance(verdict, Refusal) else verdict
        tool = call.name if isinstance(call, Call) else ""
        entry = replace(entry, chat=self._turn.chat.id, before=raw, tool=tool)
        if isinstance(verdict, Call) and verdict.fixes:
            return replace(entry, after=verdict.to_json(2 if "\n " in raw[:40] else None))
        return entry

    @property
    def _model(self) -> str:
        return self._step.model or self._turn.agent.model_name
