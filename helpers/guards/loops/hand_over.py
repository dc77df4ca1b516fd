"""When asking the same model again cannot help, another of the user's presets takes the next steps.

Nothing of this is saved with the chat, so no crash can leave the user on the other preset.
"""

from dataclasses import dataclass

from ...cases import Case
from ...core.replies.setup import SetupFault
from ...host import presets
from ...host.chat_model import Request
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.run import ModelChoice, RunEnd
from ...review import explain
from ...store.entries import EventKind
from ..outcomes import Event, JudgedReply, Resend, Stop
from ..replies import retrying
from ..turn import Task, Turn
from . import budget, give_up, stopping

REFUSALS = 3


@dataclass
class HandOver:
    preset: str = ""
    """The preset that has taken over. Empty while the chat's own model is asked."""
    why: str = ""
    requests: int = 0
    averted: Stop | None = None
    has_failed: bool = False
    was_unusable: bool = False


def active_preset(turn: Turn) -> str:
    return turn.for_message(HandOver).preset


def start(turn: Turn, why: str, case: Case | JudgedReply, fault: SetupFault | None = None) -> bool:
    """Hands over if the user has chosen a preset and it can help. Returns whether it did."""
    name, state, task = turn.settings.hand_over.preset, turn.for_message(HandOver), turn.for_message(Task)
    if not name or state.preset or state.has_failed or turn.settings.watch_only or budget.exhausted(turn):
        return False
    try:
        model = _usable_model(turn, name, fault)
    except presets.Unusable as unusable:
        if not state.was_unusable:
            turn.effects.warn_user(Notice("Not handed over", f"Not handed over: the preset {name} {unusable}."))
        state.was_unusable = True
        return False
    note = f"to {name} ({model}): {why}"
    turn.effects.record(Event(EventKind.HAND_OVER, "handed_over", note, case, "hand_overs"))
    task.hand_overs, task.own_model = task.hand_overs + 1, task.own_model or turn.agent.model_name
    state.preset, state.why, state.requests, state.averted = name, why, 0, None
    retrying.finish(turn, remove_drafts=True)
    give_up.give_new_tries(turn)
    turn.effects.allow_repeat()
    turn.effects.reset_breaker(before_warning=False)
    turn.effects.change_model()
    span = "for the rest of this turn" if task.hand_overs > 1 else f"for up to {turn.settings.hand_over.steps} steps"
    turn.effects.tell_user(Notice(f"Handed over to {name}"[:60], f"Handed over {span}: {note}".replace("`", "")))
    return True


def instead_of_stop(turn: Turn, stop: Stop) -> bool:
    if not stop.is_models_fault or not start(turn, stop.event.note, stop.event.case, stop.setup_fault):
        return False
    turn.for_message(HandOver).averted = stop
    return True


def after_refusals(turn: Turn, event: None) -> None:
    if (retry := retrying.current(turn)) and retry.number >= REFUSALS and not stopping.due(turn):
        why = f"{retry.number} replies in a row were refused; the last: {explain(retry.refusal, turn.label)}"
        start(turn, why, retry.judged)


def hand_back(turn: Turn, event: None) -> None:
    """Returns to the chat's own model after the other's steps. The second time in a turn, the other keeps the rest."""
    state, is_first = turn.for_message(HandOver), turn.for_message(Task).hand_overs == 1
    # While its replies are being refused, the other preset has not taken its step.
    is_done = state.requests >= max(1, turn.settings.hand_over.steps) and not retrying.current(turn)
    if state.preset and is_first and is_done and not stopping.due(turn):
        text, state.preset = f"The preset {state.preset} has taken its steps.", ""
        turn.effects.change_model()
        turn.effects.tell_user(Notice("Handed back to the chat's own model", text))


def choose(turn: Turn, choice: ModelChoice) -> None:
    if preset := active_preset(turn):
        choice.use(presets.model_of(preset))


def add_note(turn: Turn, call: ModelCall) -> None:
    if (state := turn.for_message(HandOver)).preset:
        state.requests += 1
        if state.requests == 1:
            turn.effects.add_to_request(call, turn.agent.prompt("hand_over", why=state.why))


def on_error(turn: Turn, call: ModelCall) -> Resend | None:
    """Hands back if the other preset's request has failed. The turn then goes on, or stops, as it would have."""
    state = turn.for_message(HandOver)
    if not state.preset or not call.broke:
        return None
    text = f"The preset {state.preset} failed: {turn.mask.text(call.error)[:300]}"
    state.preset, state.has_failed = "", True
    # The counts against the chat's own model come back with it.
    turn.for_message(Task).hand_overs -= 1
    turn.effects.change_model()
    turn.effects.warn_user(Notice("Handed back: the other preset failed", text))
    return Resend(stop=state.averted if state.requests == 1 else None)


def count_rescue(turn: Turn, end: RunEnd) -> None:
    if turn.for_message(Task).hand_overs and end.has_answer and not stopping.shown(turn):
        turn.effects.count("hand_over_rescues")


def _usable_model(turn: Turn, name: str, fault: SetupFault | None) -> str:
    """Returns the name of the preset's model, or raises `Unusable`."""
    other = Request({"model": presets.model_of(name)})
    if name.casefold() == presets.name_in(turn.agent.raw).casefold():
        raise presets.Unusable("is the one that this chat uses")
    if 0 < other.setup.window < turn.agent.prompt_tokens:
        raise presets.Unusable(f"has a context length of {other.setup.window:,}, too small for this chat")
    if fault and other.setup.shares(fault, turn.agent.chat_model.setup):
        raise presets.Unusable("has the same fault in its set-up")
    return other.model_name
