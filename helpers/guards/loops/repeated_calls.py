"""The tool-repeat guard: warn once, then stop."""

import copy

from ...core.calls import stock
from ...core.judge import strict_call
from ...core.loops import effects, results
from ...core.loops.attempts import CallRules, not_run
from ...core.loops.progress import Attempt, Kind
from ...core.loops.repeated_calls import Repeat
from ...core.verdict import Call
from ...host.model_call import ModelCall
from ...host.page import Line
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...review import call_rules
from ...settings import Settings
from ...store import entries
from .. import recap, records
from ..boundary import hook
from ..state import PendingCall, Stop, StopKind
from ..turn import Turn

_DIRECTIVES = {
    Kind.BUSY: "repeat.busy_terminal",
    **dict.fromkeys((Kind.FAILING, Kind.UNCHANGED, Kind.CYCLE), "repeat.directive"),
}


def _is_on(settings: Settings) -> bool:
    return settings.tool_repeat_guard_enabled


@hook(_is_on)
def let_polls_through(turn: Turn, model_call: ModelCall) -> None:
    """The host blocks a reply that equals the last, and soon ends the turn over it. A poll is ours to end.

    This goes by the call, not the text: later hosts lay our JSON out afresh before they compare it.
    """
    settings, last = turn.settings, turn.monologue.repeats.last
    for call in _calls(turn, model_call) if model_call.is_main else ():
        waits = effects.is_poll(call.name, call.args) or effects.reads_log_or_status(call.name, call.args)
        waits = waits or bool(last and last.polls and effects.is_named_as_reading(call.name))
        did_not_run = last and last.busy and call_rules(settings).failing.stop
        if (
            (waits and not (last and last.failed)) or did_not_run
        ) and call.name not in settings.tool_repeat_ignored_tools:
            turn.history.allow_repeat()


def _calls(turn: Turn, model_call: ModelCall) -> list[Call]:
    if native := model_call.native_result:
        return [each.call for each in native.calls]
    call = model_call.text_result and strict_call(model_call.text_result.text, turn.tools)
    return [call] if call else []


@hook(_is_on)
def note_call(turn: Turn, call: ToolCall) -> None:
    """The hook after a tool gets no arguments, and by then secrets are unmasked.

    A `parallel` worker is thrown away with its counts, so its call is counted from the batch's result.
    """
    if turn.agent.is_in_loop and call.name not in turn.settings.tool_repeat_ignored_tools:
        turn.step.call = PendingCall(call.name, copy.deepcopy(call.args))


@hook()
def note_result(turn: Turn, result: ToolResult) -> None:
    repeat = _track(turn, turn.step.call, result.text) if turn.step.call and not result.ends_turn else None
    if turn.step.accepted and turn.step.accepted.left_calls_out and not result.ends_turn:
        result.prefix(turn.agent.prompt("first_only"))
    if repeat and repeat.kind != Kind.SAME_RESULT:
        result.prefix(turn.agent.prompt(_DIRECTIVES.get(repeat.kind, "repeat.no_progress"), count=repeat.count))


@hook(_is_on)
def note_exception(turn: Turn, failure: Failure) -> None:
    if turn.step.call and (fault := failure.fault):
        _track(turn, turn.step.call, fault, raised=True)


@hook(_is_on)
def deliver_warning(turn: Turn) -> None:
    """Not from the tool's hook: nothing may stand between a native call and its result."""
    warning, turn.monologue.warning = turn.monologue.warning, ""
    if warning and turn.monologue.warning_line:
        turn.warn_model(warning, turn.monologue.warning_line)


def _track(turn: Turn, call: PendingCall, result: str, raised: bool = False) -> Repeat | None:
    rules, turn.step.call = call_rules(turn.settings), None
    nested = [
        _attempt(turn, rules, PendingCall(job.tool, job.args), job.result, job.raised)
        for job in rules.jobs(call.tool, call.args, result)
    ]
    attempt = not_run(call.tool, "refused") if turn.step.call_refused else _attempt(turn, rules, call, result, raised)
    repeat = turn.monologue.repeats.add(attempt, rules.failing, nested)
    turn.step.subordinate_stopped = False
    if repeat and (repeat.stop or repeat.first_warning):
        _act_on(turn, repeat)
    return repeat


def _attempt(turn: Turn, rules: CallRules, call: PendingCall, result: str, raised: bool) -> Attempt:
    if results.says_unknown_tool(result) and (turn.agent.tool_is_unknown or call.tool not in turn.tools):
        return not_run(call.tool, "unknown")
    if call.tool == stock.SUBORDINATE and turn.step.subordinate_stopped:
        # A stop says what was spent, which differs each time.
        return rules.attempt(call.tool, call.args, "stopped", raised=True)
    return rules.attempt(call.tool, call.args, result, raised)


def _act_on(turn: Turn, repeat: Repeat) -> None:
    monologue, tools = turn.monologue, ", ".join(f"`{turn.label(tool)}`" for tool in repeat.tools)
    what = turn.agent.prompt(f"repeat.{repeat.kind}", tools=tools, count=repeat.count)
    plain = what.replace("`", "")
    if repeat.stop:
        monologue.stop = Stop(StopKind.REPEAT, {"what": what})
        records.event(turn, entries.EventKind.LOOP, "stopped", plain, "repeat_stops")
        return
    title = "No progress: the model was told to change course"
    if repeat.kind == Kind.SAME_RESULT:
        monologue.warning, title = turn.agent.prompt("repeat.remark", what=what), "Nothing new: the model was told so"
    elif repeat.kind == Kind.BUSY:
        monologue.warning = turn.agent.prompt("repeat.busy_terminal")
    else:
        tried = turn.agent.prompt("repeat.tried", steps=", ".join(dict.fromkeys(recap.steps(turn))))
        monologue.warning = f"{turn.agent.prompt('repeat.warning', what=what)} {tried}"
    monologue.warning_line = Line(title, f"{title.partition(':')[0]}: {plain}.")
    records.event(turn, entries.EventKind.LOOP, "warned", plain, "repeat_warnings")
