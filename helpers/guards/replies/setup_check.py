"""Name the setting that keeps a model from working, before retries are wasted on it."""

from dataclasses import dataclass, field, replace
from typing import Any

from ... import cases
from ...core import setup
from ...core.setup import Finding, Flaw, Setup
from ...core.verdict import Cause
from ...host import presets
from ...host.agent import Agent
from ...host.lines import Line
from ...host.messages import AddedWarning
from ...host.model_call import ModelCall
from ...host.secrets import Screen
from ...host.tool_call import Failure
from ...review import Reply
from ...store import flaws
from ...store.entries import EventKind
from .. import recap
from ..decisions import Decisions, HandOver, KeepFlaw, Record, Resend, ResetBreaker, Stop, Tell
from ..turn import Turn
from . import hand_over

UNFINISHED = (Cause.CUT_OFF, Cause.EMPTY, Cause.UNFINISHED)


@dataclass
class Suspicion:
    finding: Finding | None = None
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class Seen:
    counts: tuple[str, int, int] = ("", 0, 0)
    """A model, and the server's and the host's count of its last prompt."""
    told: frozenset[tuple[str, str]] = frozenset()


def suspected(turn: Turn) -> Flaw | None:
    return finding.flaw if (finding := turn.for_step(Suspicion).finding) else None


def look(turn: Turn, call: ModelCall) -> Decisions:
    stream, estimated, seen = turn.step.stream, turn.agent.prompt_tokens, turn.for_chat(Seen)
    suspicion = turn.for_step(Suspicion)
    suspicion.facts = {"error": call.error, "status": call.error_status, "estimated": estimated}
    if not call.model:
        return None
    counted = call.reported_prompt_tokens or (stream.whole.prompt_tokens if stream else 0)
    before, seen.counts = seen.counts, (call.model, counted, estimated)
    reply = Reply("")
    if result := call.text_result:
        reply = stream.as_read(result) if stream else Reply(result.text, result.reasoning, result.is_cut_off)
        if not (stream and stream.whole.call):
            spent = (call.reported_tokens or (stream.whole.tokens if stream else 0)) - counted
            cut: dict[str, Any]
            cut = {"text": reply.text, "reasoning": result.reasoning, "is_reported": reply.cut_off, "spent": spent}
            suspicion.facts |= cut
            suspicion.finding = setup.of_cut(turn.agent.chat_model.setup, **cut)
    earlier = before[1:] if before[0] == call.model else (0, 0)
    suspicion.facts |= {"counted": counted, "before": earlier}
    if finding := setup.of_count(counted, estimated, earlier):
        kept, record = _named(turn, finding, "warned")
        offered = hand_over.offer(turn, record.note, record.case, flaw=finding.flaw)
        if isinstance(offered, HandOver):
            return kept, offered, Resend()
        return *_warn_once(turn, finding), *filter(None, [offered])
    return _mended(turn, call.model, len(reply.text) + len(reply.reasoning), counted)


def name_fatal_error(turn: Turn, failure: Failure) -> Decisions:
    """The host has retried and cleared images in vain, and is about to end the turn with a traceback."""
    facts = turn.for_step(Suspicion).facts
    if (
        not failure.is_fatal
        or not facts
        or not (finding := setup.of_error(facts["error"], facts["status"], facts["estimated"]))
    ):
        return None
    return *_stop(turn, finding, facts["error"]), Resend()


def warn_of_limit(turn: Turn, call: ModelCall) -> Decisions:
    """The reply was had after all."""
    finding = turn.for_step(Suspicion).finding
    return _warn_once(turn, finding) if finding and finding.flaw == Flaw.OUTPUT_LIMIT and turn.step.accepted else None


def stop_at_second(turn: Turn, added: AddedWarning) -> Decisions:
    """Once may be chance, and a shorter reply may fit."""
    if not (refusal := turn.last_refusal) or added.text != turn.agent.misformat_warning:
        return None
    last, finding = (
        turn.for_model(Suspicion),
        turn.for_step(Suspicion).finding if refusal.cause in UNFINISHED else None,
    )
    before, last.finding = last.finding, finding
    is_second = (
        finding and before and before.flaw == finding.flaw and turn.pending.retry and turn.pending.retry.number > 1
    )
    # The stop is our breaker's as well, so the host's must not come before it.
    return (*_stop(turn, finding), ResetBreaker()) if finding and is_second and turn.settings.give_up_after else None


def _stop(turn: Turn, finding: Finding, error: str = "") -> tuple[KeepFlaw, Stop]:
    kept, record = _named(turn, finding, "stopped", error)
    return kept, Stop(turn.agent.prompt("stop.setup", what=record.note), record, flaw=finding.flaw)


def _warn_once(turn: Turn, finding: Finding) -> tuple[KeepFlaw | Record | Tell, ...]:
    seen, key = turn.for_chat(Seen), (turn.agent.model_name, str(finding.flaw))
    if key in seen.told:
        return ()
    seen.told |= {key}
    kept, record = _named(turn, finding, "warned")
    return kept, record, Tell(Line("The model's set-up needs a change", record.note.replace("`", "")))


def message(agent: Agent, preset: str, given: Setup, finding: Finding, estimated: int, error: str) -> str:
    setting, value = given.setting(finding.flaw)
    return agent.prompt(
        f"setup.{finding.flaw}",
        preset=recap.as_code(preset),
        setting=setting,
        value=recap.as_code(value) if finding.flaw == Flaw.STOP_SEQUENCE else value,
        level=f"{finding.level:,}",
        estimate=f"{estimated:,}",
        error=recap.as_code(Screen().text(error)[-200:]),
    )


def _named(turn: Turn, finding: Finding, outcome: str, error: str = "") -> tuple[KeepFlaw, Record]:
    model, handed = turn.agent.chat_model, turn.pending.hand_over
    preset, value = handed.preset if handed else presets.name_in(turn.agent.raw), model.setup.setting(finding.flaw)[1]
    text = message(turn.agent, preset, model.setup, finding, turn.agent.prompt_tokens, error)
    flaw = {"flaw": finding.flaw, "level": finding.level, "value": value, "message": text.replace("`", "")}
    case = cases.of_setup(finding.flaw, replace(model.setup, server=""), turn.for_step(Suspicion).facts)
    record = Record(EventKind.SETUP, outcome, text, case, "setup_stops" * (outcome == "stopped"))
    return KeepFlaw(model.model_name, flaw), record


def _mended(turn: Turn, model: str, written: int, counted: int) -> KeepFlaw | None:
    if not (known := flaws.known().get(model)):
        return None
    finding = Finding(Flaw(known["flaw"]), known["level"])
    is_changed = turn.agent.chat_model.setup.setting(finding.flaw)[1] != known["value"]
    is_past = setup.is_past(finding, written, counted, turn.agent.prompt_tokens)
    return KeepFlaw(model, None) if is_changed or is_past else None
