"""Remind a model of a fault that it keeps making. A `fresh` retry leaves no trace that it could learn from."""

from collections import Counter
from dataclasses import dataclass, field

from ...core.verdict import Refusal
from ...host.model_call import ModelCall
from ..outcomes import AskAgain
from ..turn import Turn
from . import advice, retrying

HABIT = 2


@dataclass
class Faults:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    reminders: dict[str, str] = field(default_factory=dict)
    """For each model, the reminder of its latest habit."""


def note(turn: Turn, asked: AskAgain) -> None:
    faults, model, (name, reminder) = turn.for_chat(Faults), turn.agent.model_name, _reminder(turn, asked.refusal)
    faults.counts[model, name] += 1
    if reminder and faults.counts[model, name] >= HABIT:
        faults.reminders[model] = reminder


def remind(turn: Turn, call: ModelCall) -> None:
    """Adds the reminder at the very end of the request, where it breaks no prompt cache. A retry has its own note."""
    # The reminders speak of calls that are written as JSON.
    reminders = {} if advice.wants_function_calls(turn) else turn.for_chat(Faults).reminders
    if reminders and not retrying.current(turn) and (reminder := reminders.get(turn.agent.model_name)):
        turn.effects.add_to_request(call, f"Reminder: {reminder}")


def _reminder(turn: Turn, refusal: Refusal) -> tuple[str, str]:
    rows = (line.partition(": ") for line in turn.agent.prompt("reminders").splitlines())
    reminders = {name: text for names, _, text in rows for name in names.split()}
    name = refusal.fault if refusal.fault in reminders else refusal.cause
    return str(name), reminders.get(name, "")
