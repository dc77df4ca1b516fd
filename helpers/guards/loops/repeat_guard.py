"""Calls that repeat or bring nothing new: warn once, then stop."""

import copy
from collections import deque
from dataclasses import dataclass, field, replace

from ... import cases
from ...core.attempts import FinishedCall
from ...core.loops import call_kinds, results
from ...core.loops.progress import Attempt, Kind
from ...core.repeats import BUSY_KINDS, Repeat, Tracker
from ...core.replies.reading import strict_call
from ...core.verdict import Call
from ...core.work import stock
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...review import call_rules
from ...store.entries import EventKind
from .. import recap
from ..outcomes import Event, Stop
from ..turn import Turn
from . import stopping

_KEPT_STEPS = 150
"""So many calls are kept for a case file, which is more than any rule counts."""
_DIRECTIVES = {
    **dict.fromkeys(BUSY_KINDS, "repeat.busy_terminal"),
    **dict.fromkeys((Kind.FAILING, Kind.UNCHANGED, Kind.CYCLE), "repeat.directive"),
}


@dataclass
class Calls:
    tracker: Tracker = field(default_factory=Tracker)
    done: deque[FinishedCall] = field(default_factory=lambda: deque(maxlen=_KEPT_STEPS))
    to_warn_of: Repeat | None = None


@dataclass
class Running:
    """Holds the call while it runs: the hook after a tool gets no arguments, and by then secrets are unmasked."""

    call: FinishedCall | None = None


def last_attempt(turn: Turn) -> Attempt | None:
    return turn.for_model(Calls).tracker.last


def stop_if_resent_too_often(turn: Turn, resent: int) -> Stop | None:
    """Stops a model that keeps sending a failed call unchanged. The host does not run those, so no result comes."""
    last, limit = last_attempt(turn), call_rules(turn.settings).failing.stop
    if not last or not last.failed or not 0 < limit <= resent + 1:
        return None
    what = turn.agent.prompt("repeat.resent", tools=f"`{turn.label(last.tool)}`", count=resent)
    note = "a call that had failed was sent again unchanged"
    event = Event(EventKind.LOOP, "stopped", note, _case(turn, resent), "repeat_stops")
    return Stop(turn.agent.prompt("stop.repeat", what=what), event)


def let_polls_through(turn: Turn, model_call: ModelCall) -> None:
    """Lets a poll be repeated. The host blocks a reply that equals the last, and soon ends the turn over it.

    This goes by the call, not the text: later hosts lay our JSON out afresh before they compare it.
    """
    if not (last := last_attempt(turn)):
        return
    did_not_run = last.busy and call_rules(turn.settings).failing.stop
    for call in _calls(turn, model_call):
        waits = call_kinds.is_poll(call.name, call.args) or call_kinds.reads_log_or_status(call.name, call.args)
        waits = waits or (last.polls and call_kinds.is_named_as_reading(call.name))
        if ((waits and not last.failed) or did_not_run) and call.name not in turn.settings.tool_repeat_ignored_tools:
            turn.effects.allow_repeat()


def _case(turn: Turn, resent: int = 0) -> cases.Case:
    return cases.steps(turn.for_model(Calls).done, call_rules(turn.settings), resent)


def _calls(turn: Turn, model_call: ModelCall) -> list[Call]:
    if native := model_call.native_result:
        return [each.call for each in native.calls]
    call = model_call.text_result and strict_call(model_call.text_result.text, turn.tools)
    return [call] if call else []


def note_call(turn: Turn, call: ToolCall) -> None:
    """Notes the call that is about to run. A `parallel` worker's is counted from the batch's result instead."""
    if turn.agent.is_in_loop and call.name not in turn.settings.tool_repeat_ignored_tools:
        turn.for_step(Running).call = FinishedCall(call.name, copy.deepcopy(call.args), "")


def tell_superior(turn: Turn, stop: Stop) -> None:
    """Makes every stop of a subordinate one and the same failure for its superior, although their texts differ."""
    for running in (superior.for_step(Running) for superior in turn.superiors[:1]):
        if running.call and running.call.tool == stock.SUBORDINATE:
            running.call = replace(running.call, result="stopped", raised=True)


def note_result(turn: Turn, result: ToolResult) -> Stop | None:
    call = _finished(turn)
    if call is None or result.ends_turn or (result.block and result.block.by_user):
        return None
    is_unknown = results.says_unknown_tool(result.text) and (turn.agent.tool_is_unknown or call.tool not in turn.tools)
    not_run = "unknown" if is_unknown else ""
    if result.block:
        not_run = "refused"
    repeat = _track(turn, replace(call, result=call.result or result.text, not_run=not_run))
    if repeat is None or repeat.kind == Kind.SAME_RESULT:
        return None
    directive = turn.agent.prompt(_DIRECTIVES.get(repeat.kind, "repeat.no_progress"), count=repeat.count)
    # Otherwise `unfinished_work` has said so already.
    if repeat.kind not in BUSY_KINDS or not turn.settings.report_unfinished:
        turn.effects.add_text(result, directive)
    return _stop(turn, repeat) if repeat.stop else None


def note_failure(turn: Turn, failure: Failure) -> Stop | None:
    call, fault = _finished(turn), failure.fault
    repeat = _track(turn, replace(call, result=fault, raised=True)) if call and fault else None
    return _stop(turn, repeat) if repeat and repeat.stop else None


def warn(turn: Turn, event: None) -> None:
    """Warns the model at the start of the next step, because nothing may stand between a native call and its result."""
    calls, title = turn.for_model(Calls), "No progress: the model was told to change course"
    repeat, calls.to_warn_of = calls.to_warn_of, None
    if repeat is None or stopping.due(turn):
        return
    what = _what(turn, repeat)
    if repeat.kind == Kind.SAME_RESULT:
        text, title = turn.agent.prompt("repeat.remark", what=what), "Nothing new: the model was told so"
    elif repeat.kind in BUSY_KINDS:
        text = turn.agent.prompt("repeat.busy_terminal")
    else:
        tried = turn.agent.prompt("repeat.tried", steps=", ".join(dict.fromkeys(recap.steps(turn))))
        text = f"{turn.agent.prompt('repeat.warning', what=what)} {tried}"
    warned = Event(EventKind.LOOP, "warned", what.replace("`", ""), _case(turn), "repeat_warnings")
    turn.effects.warn_model(text, Notice(title, f"{title.partition(':')[0]}: {warned.note}."), warned)


def _finished(turn: Turn) -> FinishedCall | None:
    running = turn.for_step(Running)
    call, running.call = running.call, None
    return call


def _track(turn: Turn, done: FinishedCall) -> Repeat | None:
    calls = turn.for_model(Calls)
    calls.done.append(done)
    repeat = call_rules(turn.settings).track(calls.tracker, done)
    if repeat and repeat.first_warning and not repeat.stop:
        calls.to_warn_of = repeat
    return repeat


def _stop(turn: Turn, repeat: Repeat) -> Stop:
    what = _what(turn, repeat)
    event = Event(EventKind.LOOP, "stopped", what.replace("`", ""), _case(turn), "repeat_stops")
    return Stop(turn.agent.prompt("stop.repeat", what=what), event)


def _what(turn: Turn, repeat: Repeat) -> str:
    tools = ", ".join(f"`{turn.label(tool)}`" for tool in repeat.tools)
    # Whatever their arguments, these count as one call.
    never_ran = repeat.kind == Kind.FAILING and turn.for_model(Calls).done[-1].not_run
    return turn.agent.prompt(
        "repeat.not_run" if never_ran else f"repeat.{repeat.kind}", tools=tools, count=repeat.count
    )
