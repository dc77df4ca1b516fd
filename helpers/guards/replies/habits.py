"""A `fresh` retry leaves no trace, so a model would make the same fault at every step. Remind it."""

from collections import Counter
from dataclasses import dataclass, field

from ...core.verdict import Cause, Refusal
from ...host.messages import AddedWarning
from ...host.model_call import ModelCall
from ..decisions import Add
from ..turn import Turn

HABIT = 2


@dataclass
class Faults:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    reminders: dict[str, str] = field(default_factory=dict)
    """For each model, of its latest habit."""


def note(turn: Turn, added: AddedWarning) -> None:
    if (refusal := turn.last_refusal) and added.text == turn.agent.misformat_warning:
        faults, model, (name, reminder) = turn.for_chat(Faults), turn.agent.model_name, _reminder(turn, refusal)
        faults.counts[model, name] += 1
        if reminder and faults.counts[model, name] >= HABIT:
            faults.reminders[model] = reminder


def remind(turn: Turn, call: ModelCall) -> Add | None:
    """At the very end, where it breaks no prompt cache. A retry has its own note."""
    reminders = turn.for_chat(Faults).reminders
    reminder = reminders.get(turn.agent.model_name) if reminders and not turn.pending.retry else None
    return Add(f"Reminder: {reminder}") if reminder else None


def has_made(turn: Turn, cause: Cause) -> bool:
    return any(name == cause for _, name in turn.for_chat(Faults).counts)


def _reminder(turn: Turn, refusal: Refusal) -> tuple[str, str]:
    rows = (line.partition(": ") for line in turn.agent.prompt("reminders").splitlines())
    reminders = {name: text for names, _, text in rows for name in names.split()}
    name = refusal.detail.fault if refusal.detail and refusal.detail.fault in reminders else refusal.cause
    return str(name), reminders.get(name, "")
