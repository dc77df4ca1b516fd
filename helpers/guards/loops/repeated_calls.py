"""The tool-repeat guard: warn once, then stop."""

import copy
import re

from ...core.calls import stock
from ...core.judge import strict_call
from ...core.loops.progress import Attempt, Kind, Limit
from ...core.loops.repeated_calls import Repeat, fingerprint, result_digest
from ...core.verdict import Call
from ...host.model_call import ModelCall
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...settings import Settings
from .. import recap, records
from ..boundary import hook
from ..state import PendingCall, Stop, StopKind
from ..turn import Turn

_RESULT_SAMPLE = 4000
_DIRECTIVES = {
    Kind.BUSY: "repeat.busy_terminal",
    **dict.fromkeys((Kind.FAILING, Kind.UNCHANGED, Kind.CYCLE), "repeat.directive"),
}


def _is_on(settings: Settings) -> bool:
    return settings.tool_repeat_guard_enabled


@hook(_is_on)
def let_polls_through(turn: Turn, model_call: ModelCall) -> None:
    """The host blocks a reply that equals the last, and soon ends the turn over it. Polls and failures are ours to end.

    This goes by the call, not the text: later hosts lay our JSON out afresh before they compare it.
    """
    settings, last = turn.settings, turn.monologue.repeats.last
    for call in _calls(turn, model_call) if model_call.is_main else ():
        waits = stock.is_poll(call.name, call.args) or stock.reads_log_or_status(call.name, call.args)
        fails_again = last and (last.failed or last.busy) and _limit(settings).stop
        if (waits or fails_again) and call.name not in settings.tool_repeat_ignored_tools:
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


@hook(_is_on)
def note_result(turn: Turn, result: ToolResult) -> None:
    if turn.step.call and not result.ends_turn and (repeat := _track(turn, turn.step.call, result.text)):
        result.prefix(turn.agent.prompt(_DIRECTIVES.get(repeat.kind, "repeat.no_progress"), count=repeat.count))


@hook(_is_on)
def note_exception(turn: Turn, failure: Failure) -> None:
    if turn.step.call and (fault := failure.fault):
        _track(turn, turn.step.call, fault, raised=True)


@hook(_is_on)
def deliver_warning(turn: Turn) -> None:
    """Not from the tool's hook: nothing may stand between a native call and its result."""
    warning, turn.monologue.warning = turn.monologue.warning, ""
    if warning:
        turn.warn_model(warning, turn.monologue.notice)


def _limit(settings: Settings) -> Limit:
    action = settings.tool_repeat_action
    return Limit(
        warn=0 if action == "stop" else settings.tool_repeat_warn_threshold,
        stop=0 if action == "warn" else settings.tool_repeat_stop_threshold,
    )


def _track(turn: Turn, call: PendingCall, result: str, raised: bool = False) -> Repeat | None:
    refused, turn.step.call, turn.step.call_refused = turn.step.call_refused, None, False
    nested = [
        _attempt(turn, PendingCall(job.tool, job.args), job.result, job.raised)
        for job in stock.finished_jobs(call.tool, call.args, result)
        if job.tool not in turn.settings.tool_repeat_ignored_tools
    ]
    if refused:
        # A looping payload is rarely the same twice; that it loops again is the repeat.
        attempt = Attempt(call.tool, fingerprint(call.tool, "refused"), "", failed=True)
    else:
        attempt = _attempt(turn, call, stock.without_job_details(call.tool, result), raised)
    repeat = turn.monologue.repeats.add(attempt, _limit(turn.settings), nested)
    turn.step.subordinate_stopped = False
    if repeat and (repeat.stop or repeat.first_warning):
        tools = ", ".join(f"`{turn.label(tool)}`" for tool in repeat.tools)
        what = turn.agent.prompt(f"repeat.{repeat.kind}", tools=tools, count=repeat.count)
        if repeat.stop:
            turn.monologue.stop = Stop(StopKind.REPEAT, {"what": what})
        elif repeat.kind == Kind.BUSY:
            turn.monologue.warning = turn.agent.prompt("repeat.busy_terminal")
        else:
            tried = turn.agent.prompt("repeat.tried", steps=", ".join(dict.fromkeys(recap.steps(turn))))
            turn.monologue.warning = f"{turn.agent.prompt('repeat.warning', what=what)} {tried}"
        turn.monologue.notice = f"No progress: {what.replace('`', '')}."
        records.count(turn, "repeat_stops" if repeat.stop else "repeat_warnings")
    return repeat


def _attempt(turn: Turn, call: PendingCall, result: str, broke: bool) -> Attempt:
    tool, settings = call.tool, turn.settings
    if stock.says_unknown_tool(result) and (turn.agent.tool_is_unknown or tool not in turn.tools):
        return Attempt(tool, fingerprint(tool, "unknown"), "", failed=True)
    stopped = tool == stock.SUBORDINATE and turn.step.subordinate_stopped
    failed = broke or stopped or _reads_as_error(result, settings)
    busy = stock.says_terminal_busy(call.args, result)
    waits = (
        tool in stock.OWN_TOOLS
        or stock.is_poll(tool, call.args)
        or (not failed and stock.reads_log_or_status(tool, call.args))
    )
    return Attempt(
        tool,
        fingerprint(tool, call.args, settings.tool_repeat_normalize_args),
        # A stop says what was spent, which differs each time.
        result_digest(tool, "stopped" if stopped else result, failed),
        failed,
        polls=waits and not broke and not busy,
        silent=not failed and stock.says_nothing(result),
        edits=stock.edits(tool, call.args),
        busy=busy,
    )


def _reads_as_error(result: str, settings: Settings) -> bool:
    """A user's pattern may be slow, so it sees only the two ends of a long result."""
    text = result.strip()
    text = text if len(text) <= 2 * _RESULT_SAMPLE else f"{text[:_RESULT_SAMPLE]}\n{text[-_RESULT_SAMPLE:]}"
    return any(re.search(pattern, text, re.I) for pattern in settings.tool_repeat_error_patterns)
