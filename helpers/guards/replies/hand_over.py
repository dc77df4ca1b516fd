"""When asking the same model again cannot help, another of the user's presets takes the next steps."""

from dataclasses import dataclass

from ...cases import Case
from ...core.setup import Flaw
from ...host import presets
from ...host.chat_model import Request
from ...host.lines import Line
from ...host.model_call import ModelCall
from ...host.run import ModelChoice, RunEnd
from ...review import explain
from ...store.entries import EventKind
from ..decisions import Add, Count, Decisions, HandBack, HandOver, Judged, Record, Resend, Stop, Tell, UseModel
from ..turn import Turn

REFUSALS = 3


@dataclass
class Stint:
    requests: int = 0


@dataclass
class Trouble:
    is_told: bool = False


def offer(
    turn: Turn, why: str, case: Case | Judged, averted: Stop | None = None, flaw: Flaw | None = None
) -> HandOver | Tell | None:
    name, pending = turn.settings.hand_over.preset, turn.pending
    if not name or pending.hand_over or pending.has_other_failed or turn.settings.watch_only or turn.exhausted:
        return None
    try:
        other, own = Request({"model": presets.model_of(name)}), turn.agent.chat_model
        if name.casefold() == presets.name_in(turn.agent.raw).casefold():
            raise presets.Unusable("is the one that this chat uses")
        if 0 < other.setup.window < turn.agent.prompt_tokens:
            raise presets.Unusable(f"has a context length of {other.setup.window:,}, too small for this chat")
        if flaw and other.setup.shares(flaw, own.setup):
            raise presets.Unusable("has the same fault in its set-up")
    except presets.Unusable as unusable:
        trouble = turn.for_message(Trouble)
        was_told, trouble.is_told = trouble.is_told, True
        return None if was_told else Tell(Line("Not handed over", f"Not handed over: the preset {name} {unusable}."))
    note = f"to {name} ({other.model_name}): {why}"
    return HandOver(name, why, Record(EventKind.HAND_OVER, "handed_over", note, case, "hand_overs"), averted)


def instead_of_stop(turn: Turn, stop: Stop) -> Decisions:
    if not stop.is_models_fault or turn.pending.stop:
        return None
    return offer(turn, stop.record.note, stop.record.case, stop, stop.flaw)


def hand_back(turn: Turn, event: None) -> HandBack | None:
    """The second time in a turn, the other preset keeps the rest of it."""
    current, steps = turn.pending.hand_over, max(1, turn.settings.hand_over.steps)
    if not current or turn.pending.hand_overs > 1 or turn.for_model(Stint).requests < steps or turn.pending.stop:
        return None
    # While its replies are being refused it has taken no step, and handing back would only start the count again.
    if turn.pending.retry:
        return None
    return HandBack(Line("Handed back to the chat's own model", f"The preset {current.preset} has taken its steps."))


def after_refusals(turn: Turn, event: None) -> Decisions:
    if not (retry := turn.pending.retry) or retry.number < REFUSALS or turn.pending.stop:
        return None
    why = f"{retry.number} replies in a row were refused; the last: {explain(retry.asked.refusal, turn.label)}"
    return offer(turn, why, retry.asked.judged)


def choose(turn: Turn, choice: ModelChoice) -> UseModel | None:
    return UseModel(presets.model_of(current.preset)) if (current := turn.pending.hand_over) else None


def add_note(turn: Turn, call: ModelCall) -> Add | None:
    if not (current := turn.pending.hand_over):
        return None
    stint = turn.for_model(Stint)
    stint.requests += 1
    return Add(turn.agent.prompt("hand_over", why=current.why)) if stint.requests == 1 else None


def on_error(turn: Turn, call: ModelCall) -> Decisions:
    """The turn goes on, or stops, as it would have."""
    if not (current := turn.pending.hand_over) or not call.broke:
        return None
    text = f"The preset {current.preset} failed: {turn.screen.text(call.error)[:300]}"
    back = HandBack(Line("Handed back: the other preset failed", text), has_failed=True), Resend()
    return (*back, current.averted) if current.averted and turn.for_model(Stint).requests == 1 else back


def count_rescue(turn: Turn, end: RunEnd) -> Count | None:
    is_rescued = turn.pending.hand_overs and end.has_answer and not turn.step.stop
    return Count("hand_over_rescues") if is_rescued else None
