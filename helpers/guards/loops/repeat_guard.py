"""Calls that repeat or bring nothing new: warn once, then stop."""

import copy
from collections import deque
from dataclasses import dataclass, field, replace

from ... import cases
from ...core.calls import stock
from ...core.judge import strict_call
from ...core.loops import effects, results
from ...core.loops.attempts import Done
from ...core.loops.progress import Attempt, Kind
from ...core.loops.repeated_calls import Repeat, Tracker
from ...core.verdict import Call
from ...host.lines import Line
from ...host.model_call import ModelCall
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...review import call_rules
from ...store.entries import EventKind
from .. import recap
from ..decisions import Add, AllowRepeat, Decisions, Record, Stop, Warn
from ..turn import Turn

_KEPT_STEPS = 150
"""For a case file. More than any rule counts."""
_DIRECTIVES = {
    Kind.BUSY: "repeat.busy_terminal",
    **dict.fromkeys((Kind.FAILING, Kind.UNCHANGED, Kind.CYCLE), "repeat.directive"),
}


@dataclass
class Calls:
    tracker: Tracker = field(default_factory=Tracker)
    done: deque[Done] = field(default_factory=lambda: deque(maxlen=_KEPT_STEPS))
    to_warn_of: Repeat | None = None


@dataclass
class Running:
    """The hook after a tool gets no arguments, and by then secrets are unmasked."""

    call: Done | None = None


def last_attempt(turn: Turn) -> Attempt | None:
    return turn.for_model(Calls).tracker.last


def case(turn: Turn, resent: int = 0) -> cases.Case:
    return cases.steps(turn.for_model(Calls).done, call_rules(turn.settings), resent)


def let_polls_through(turn: Turn, model_call: ModelCall) -> AllowRepeat | None:
    """The host blocks a reply that equals the last, and soon ends the turn over it. A poll is ours to end.

    This goes by the call, not the text: later hosts lay our JSON out afresh before they compare it.
    """
    if not (last := last_attempt(turn)):
        return None
    did_not_run = last.busy and call_rules(turn.settings).failing.stop
    for call in _calls(turn, model_call):
        waits = effects.is_poll(call.name, call.args) or effects.reads_log_or_status(call.name, call.args)
        waits = waits or (last.polls and effects.is_named_as_reading(call.name))
        if ((waits and not last.failed) or did_not_run) and call.name not in turn.settings.tool_repeat_ignored_tools:
            return AllowRepeat()
    return None


def _calls(turn: Turn, model_call: ModelCall) -> list[Call]:
    if native := model_call.native_result:
        return [each.call for each in native.calls]
    call = model_call.text_result and strict_call(model_call.text_result.text, turn.tools)
    return [call] if call else []


def note_call(turn: Turn, call: ToolCall) -> None:
    """A `parallel` worker is thrown away with its counts, so its call is counted from the batch's result."""
    if turn.agent.is_in_loop and call.name not in turn.settings.tool_repeat_ignored_tools:
        turn.for_step(Running).call = Done(call.name, copy.deepcopy(call.args), "")


def tell_superior(turn: Turn, stop: Stop) -> None:
    """A stop says what was spent, which differs each time. For the superior it is one and the same failure."""
    for running in (superior.for_step(Running) for superior in turn.superiors[:1]):
        if running.call and running.call.tool == stock.SUBORDINATE:
            running.call = replace(running.call, result="stopped", raised=True)


def note_result(turn: Turn, result: ToolResult) -> Decisions:
    call = _finished(turn)
    if call is None or result.ends_turn or (result.block and result.block.by_user):
        return None
    is_unknown = results.says_unknown_tool(result.text) and (turn.agent.tool_is_unknown or call.tool not in turn.tools)
    not_run = "refused" if result.block else "unknown" if is_unknown else ""
    repeat = _track(turn, replace(call, result=call.result or result.text, not_run=not_run))
    if repeat is None or repeat.kind == Kind.SAME_RESULT:
        return None
    directive = Add(turn.agent.prompt(_DIRECTIVES.get(repeat.kind, "repeat.no_progress"), count=repeat.count))
    return (directive, _stop(turn, repeat)) if repeat.stop else directive


def note_failure(turn: Turn, failure: Failure) -> Stop | None:
    call, fault = _finished(turn), failure.fault
    repeat = _track(turn, replace(call, result=fault, raised=True)) if call and fault else None
    return _stop(turn, repeat) if repeat and repeat.stop else None


def warn(turn: Turn, event: None) -> Warn | None:
    """Not from the tool's hook: nothing may stand between a native call and its result."""
    calls, title = turn.for_model(Calls), "No progress: the model was told to change course"
    repeat, calls.to_warn_of = calls.to_warn_of, None
    if repeat is None:
        return None
    what = _what(turn, repeat)
    if repeat.kind == Kind.SAME_RESULT:
        text, title = turn.agent.prompt("repeat.remark", what=what), "Nothing new: the model was told so"
    elif repeat.kind == Kind.BUSY:
        text = turn.agent.prompt("repeat.busy_terminal")
    else:
        tried = turn.agent.prompt("repeat.tried", steps=", ".join(dict.fromkeys(recap.steps(turn))))
        text = f"{turn.agent.prompt('repeat.warning', what=what)} {tried}"
    record = Record(EventKind.LOOP, "warned", what.replace("`", ""), case(turn), "repeat_warnings")
    return Warn(text, Line(title, f"{title.partition(':')[0]}: {record.note}."), record)


def _finished(turn: Turn) -> Done | None:
    running = turn.for_step(Running)
    call, running.call = running.call, None
    return call


def _track(turn: Turn, done: Done) -> Repeat | None:
    calls = turn.for_model(Calls)
    calls.done.append(done)
    repeat = call_rules(turn.settings).track(calls.tracker, done)
    if repeat and repeat.first_warning and not repeat.stop:
        calls.to_warn_of = repeat
    return repeat


def _stop(turn: Turn, repeat: Repeat) -> Stop:
    what = _what(turn, repeat)
    record = Record(EventKind.LOOP, "stopped", what.replace("`", ""), case(turn), "repeat_stops")
    return Stop(turn.agent.prompt("stop.repeat", what=what), record)


def _what(turn: Turn, repeat: Repeat) -> str:
    tools = ", ".join(f"`{turn.label(tool)}`" for tool in repeat.tools)
    # Whatever their arguments, these count as one call.
    never_ran = repeat.kind == Kind.FAILING and turn.for_model(Calls).done[-1].not_run
    return turn.agent.prompt(
        "repeat.not_run" if never_ran else f"repeat.{repeat.kind}", tools=tools, count=repeat.count
    )
