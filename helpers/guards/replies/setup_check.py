"""Name the setting that keeps a model from working, before retries are wasted on it."""

from dataclasses import dataclass, field, replace
from typing import Any

from ... import cases
from ...core.replies import setup
from ...core.replies.setup import Diagnosis, Setup, SetupFault
from ...core.verdict import Cause
from ...host import presets
from ...host.agent import Agent
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.secrets import SecretMask
from ...host.tool_call import Failure
from ...store import setup_faults
from ...store.entries import EventKind
from .. import recap
from ..loops import hand_over, stopping
from ..outcomes import AskAgain, Event, Resend, Stop
from ..turn import Turn
from . import accepting, retrying, streaming

UNFINISHED = (Cause.CUT_OFF, Cause.EMPTY, Cause.UNFINISHED)


@dataclass
class Suspicion:
    diagnosis: Diagnosis | None = None
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class Seen:
    counts: tuple[str, int, int] = ("", 0, 0)
    """A model, and the server's and the host's count of its last prompt."""
    told: frozenset[tuple[str, str]] = frozenset()


def suspected(turn: Turn) -> SetupFault | None:
    return diagnosis.fault if (diagnosis := turn.for_step(Suspicion).diagnosis) else None


def look(turn: Turn, call: ModelCall) -> Resend | None:
    """Notes what would be to blame if this reply is unfinished, and checks that the server read the whole prompt."""
    stream, estimated, seen = streaming.current(turn), turn.agent.prompt_tokens, turn.for_chat(Seen)
    suspicion, written = turn.for_step(Suspicion), 0
    suspicion.facts = {"error": call.error, "status": call.error_status, "estimated": estimated}
    if not call.model:
        return None
    counted = call.reported_prompt_tokens or (stream.whole.report.prompt_tokens if stream else 0)
    earlier = seen.counts[1:] if seen.counts[0] == call.model else (0, 0)
    seen.counts = call.model, counted, estimated
    suspicion.facts |= {"counted": counted, "before": earlier}
    if result := call.text_result:
        reply = streaming.as_read(turn, result)
        written = len(reply.text) + len(reply.reasoning)
        # A reply that a filter may have ended says nothing of the limit.
        if not (stream and stream.whole.call) and reply.is_filtered is False:
            spent = (call.reported_tokens or (stream.whole.report.tokens if stream else 0)) - counted
            cut: dict[str, Any]
            cut = {"text": reply.text, "reasoning": result.reasoning, "is_reported": reply.cut_off, "spent": spent}
            suspicion.facts |= cut
            suspicion.diagnosis = setup.of_cut(turn.agent.chat_model.setup, **cut)
    if not (diagnosis := setup.of_count(counted, estimated, earlier)):
        _forget_if_mended(turn, call.model, written, counted)
        return None
    event = _keep(turn, diagnosis, "warned")
    if hand_over.start(turn, event.note, event.case, diagnosis.fault):
        return Resend()
    _warn_once(turn, diagnosis)
    return None


def name_fatal_error(turn: Turn, failure: Failure) -> Resend | None:
    """Names a context that is too small, once the host has retried and cleared images in vain."""
    facts = turn.for_step(Suspicion).facts
    if not failure.is_fatal or not facts or stopping.due(turn):
        return None
    found = setup.of_error(facts["error"], facts["status"], facts["estimated"])
    return Resend(stop=_stop(turn, found, facts["error"])) if found else None


def warn_of_limit(turn: Turn, call: ModelCall) -> None:
    """Warns of a tiny output limit when a continuation has brought the reply through all the same."""
    diagnosis = turn.for_step(Suspicion).diagnosis
    if diagnosis and diagnosis.fault == SetupFault.OUTPUT_LIMIT and accepting.current(turn):
        _warn_once(turn, diagnosis)


def stop_at_second(turn: Turn, asked: AskAgain) -> Stop | None:
    """Stops at the second unfinished reply with the same cause. Once may be chance, and a shorter reply may fit."""
    last, retry = turn.for_model(Suspicion), retrying.current(turn)
    found = turn.for_step(Suspicion).diagnosis if asked.refusal.cause in UNFINISHED else None
    before, last.diagnosis = last.diagnosis, found
    if found and before and before.fault == found.fault and retry and retry.number > 1 and turn.settings.give_up_after:
        stop, retry.is_counted = _stop(turn, found), True
        return stop
    return None


def _stop(turn: Turn, diagnosis: Diagnosis, error: str = "") -> Stop:
    event = replace(_keep(turn, diagnosis, "stopped", error), counter="setup_stops")
    return Stop(turn.agent.prompt("stop.setup", what=event.note), event, setup_fault=diagnosis.fault)


def _warn_once(turn: Turn, diagnosis: Diagnosis) -> None:
    seen, key = turn.for_chat(Seen), (turn.agent.model_name, str(diagnosis.fault))
    if key not in seen.told:
        seen.told |= {key}
        turn.effects.record(event := _keep(turn, diagnosis, "warned"))
        turn.effects.warn_user(Notice("The model's set-up needs a change", event.note.replace("`", "")))


def message(agent: Agent, preset: str, given: Setup, diagnosis: Diagnosis, estimated: int, error: str) -> str:
    setting, value = given.setting(diagnosis.fault)
    return agent.prompt(
        f"setup.{diagnosis.fault}",
        preset=recap.as_code(preset),
        setting=setting,
        value=recap.as_code(value) if diagnosis.fault == SetupFault.STOP_SEQUENCE else value,
        level=f"{diagnosis.level:,}",
        estimate=f"{estimated:,}",
        error=recap.as_code(SecretMask().text(error)[-200:]),
    )


def _keep(turn: Turn, diagnosis: Diagnosis, outcome: str, error: str = "") -> Event:
    """Puts the fault on the dashboard, and returns the event that names it."""
    model, preset = turn.agent.chat_model, hand_over.active_preset(turn) or presets.name_in(turn.agent.raw)
    text = message(turn.agent, preset, model.setup, diagnosis, turn.agent.prompt_tokens, error)
    kept = {"flaw": diagnosis.fault, "level": diagnosis.level, "value": model.setup.setting(diagnosis.fault)[1]}
    turn.effects.keep_setup_fault(model.model_name, kept | {"message": text.replace("`", "")})
    case = cases.of_setup(diagnosis.fault, replace(model.setup, server=""), turn.for_step(Suspicion).facts)
    return Event(EventKind.SETUP, outcome, text, case)


def _forget_if_mended(turn: Turn, model: str, written: int, counted: int) -> None:
    if known := setup_faults.known().get(model):
        diagnosis = Diagnosis(SetupFault(known["flaw"]), known["level"])
        is_changed = turn.agent.chat_model.setup.setting(diagnosis.fault)[1] != known["value"]
        if is_changed or setup.is_past(diagnosis, written, counted, turn.agent.prompt_tokens):
            turn.effects.keep_setup_fault(model, None)
