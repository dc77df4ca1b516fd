"""Calls that repeat or bring nothing new: warn once, then stop."""

from dataclasses import dataclass

from ... import cases
from ...core.loops.progress import Kind
from ...core.repeats import Repeat
from ...core.replies.reading import strict_call
from ...core.verdict import Call
from ...core.work.action import Action, Effect
from ...core.work.journal import Entry, Fate
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.tool_call import Failure, ToolResult
from ...store.entries import EventKind
from .. import recap
from ..outcomes import Event, Stop
from ..turn import Turn
from ..work import journaling
from . import stopping

_OF_ONE_CALL = (Kind.FAILING, Kind.UNCHANGED, Kind.CYCLE)


@dataclass
class Due:
    warning: Repeat | None = None


def last_step(turn: Turn) -> Entry | None:
    return next(reversed(turn.call_rules.counted(_steps(turn))), None)


def stop_if_resent_too_often(turn: Turn, resent: int) -> Stop | None:
    if not (last := last_step(turn)) or not turn.call_rules.is_resent_too_often(_steps(turn), resent):
        return None
    what = turn.agent.prompt("repeat.resent", tools=f"`{turn.label(last.action.call.name)}`", count=resent)
    event = Event(
        EventKind.LOOP,
        "stopped",
        "a call that had failed was sent again unchanged",
        _case(turn, resent),
        "repeat_stops",
    )
    return Stop(turn.agent.prompt("stop.repeat", what=what), event)


def let_polls_through(turn: Turn, model_call: ModelCall) -> None:
    """Lets a poll be repeated. The host blocks a reply that equals the last, and soon ends the turn over it.

    This goes by the call, not the text: later hosts lay our JSON out afresh before they compare it.
    """
    if not (last := last_step(turn)):
        return
    did_not_run = last.fate == Fate.SWALLOWED and turn.call_rules.failing.stop
    for action in map(Action, _calls(turn, model_call)):
        waits = action.effect == Effect.WAITS or (last.only_waited and action.is_named_as_reading)
        is_poll = waits and last.fate not in (Fate.FAILED, Fate.BLOCKED)
        if (is_poll or did_not_run) and action.call.name not in turn.call_rules.ignored_tools:
            turn.effects.allow_repeat()


def check_result(turn: Turn, result: ToolResult) -> Stop | None:
    repeat = None if result.ends_turn else _find(turn)
    if repeat is None or repeat.kind in (Kind.SAME_RESULT, Kind.NEVER_WAITS):
        return _stop(turn, repeat)
    directive = "repeat.directive" if repeat.kind in _OF_ONE_CALL else "repeat.no_progress"
    turn.effects.add_text(result, turn.agent.prompt(directive, count=repeat.count))
    return _stop(turn, repeat)


def check_failure(turn: Turn, failure: Failure) -> Stop | None:
    entry = journaling.current(turn)
    return _stop(turn, _find(turn)) if entry and entry.raised and failure.fault else None


def warn(turn: Turn, event: None) -> None:
    """Warns the model at the start of the next step, because nothing may stand between a native call and its result."""
    due, title = turn.for_model(Due), "No progress: the model was told to change course"
    repeat, due.warning = due.warning, None
    if repeat is None or stopping.due(turn):
        return
    what = _what(turn, repeat)
    if repeat.kind == Kind.SAME_RESULT:
        text, title = turn.agent.prompt("repeat.remark", what=what), "Nothing new: the model was told so"
    else:
        tried = turn.agent.prompt("repeat.tried", steps=", ".join(dict.fromkeys(recap.steps(turn))))
        text = f"{turn.agent.prompt('repeat.warning', what=what)} {tried}"
    warned = Event(EventKind.LOOP, "warned", what.replace("`", ""), _case(turn), "repeat_warnings")
    turn.effects.warn_model(text, Notice(title, f"{title.partition(':')[0]}: {warned.note}."), warned)


def _steps(turn: Turn) -> list[Entry]:
    return turn.journal.steps_of(turn.author)


def _find(turn: Turn) -> Repeat | None:
    repeat = turn.call_rules.repeat_in(_steps(turn)) if journaling.current(turn) else None
    if repeat and repeat.first_warning and not repeat.stop:
        turn.for_model(Due).warning = repeat
    return repeat


def _calls(turn: Turn, model_call: ModelCall) -> list[Call]:
    if native := model_call.native_result:
        return [each.call for each in native.calls]
    call = model_call.text_result and strict_call(model_call.text_result.text, turn.tools)
    return [call] if call else []


def _case(turn: Turn, resent: int = 0) -> cases.Case:
    return cases.steps(turn.call_rules.counted(_steps(turn)), turn.call_rules, resent)


def _stop(turn: Turn, repeat: Repeat | None) -> Stop | None:
    if not repeat or not repeat.stop:
        return None
    what = _what(turn, repeat)
    event = Event(EventKind.LOOP, "stopped", what.replace("`", ""), _case(turn), "repeat_stops")
    return Stop(turn.agent.prompt("stop.repeat", what=what), event)


def _what(turn: Turn, repeat: Repeat) -> str:
    tools, last = ", ".join(f"`{turn.label(tool)}`" for tool in repeat.tools), last_step(turn)
    never_ran = repeat.kind == Kind.FAILING and last is not None and last.fate == Fate.BLOCKED
    return turn.agent.prompt(
        "repeat.not_run" if never_ran else f"repeat.{repeat.kind}", tools=tools, count=repeat.count
    )
