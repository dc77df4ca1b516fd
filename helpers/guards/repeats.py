"""The tool-repeat guard: warn once, then stop."""

import copy
import json
import re
from typing import Any

from .. import records
from ..boundary import hook
from ..core import repeats
from ..core.degeneracy import nested_calls
from ..core.judge import strict_call
from ..core.repeats import Attempt, Limit, Repeat
from ..host import model
from ..host.turn import CONTROL_FLOW, Turn
from ..settings import Settings
from ..state import PendingCall
from .degeneracy import OWN_TOOLS, label
from .stop import LAST_STOP

_RESULT_SAMPLE = 4000
_UNKNOWN_TOOL = re.compile(r"Tool \S* not found")
_JOB_DETAILS = re.compile(r'"(?:job_id|context_id|duration_seconds)": [^,\n]*')


def _is_on(settings: Settings) -> bool:
    return settings.tool_repeat_guard_enabled


@hook(_is_on)
def let_polls_through(turn: Turn, data: dict[str, Any]) -> None:
    """The host would count a repeated poll towards its breaker. Polls have a budget here instead."""
    result = model.text_result(data) if model.is_main_call(data) else None
    if result and result.response == turn.last_response and _limit(turn.settings).stop:
        call = strict_call(result.response, turn.tools)
        if call and repeats.is_poll(call.name, call.args) and call.name not in turn.settings.tool_repeat_ignored_tools:
            turn.allow_repeat()


@hook(_is_on)
def note_call(turn: Turn, tool: str, args: dict[str, Any]) -> None:
    """The hook after a tool gets no arguments, and by then secrets are unmasked.

    A `parallel` worker is thrown away with its counts, so its call is counted from the batch's result.
    """
    if turn.iteration >= 0 and tool not in turn.settings.tool_repeat_ignored_tools:
        turn.step.call = PendingCall(tool, copy.deepcopy(args))


@hook(_is_on)
def note_result(turn: Turn, response: Any) -> None:
    if turn.step.call and not response.break_loop and (repeat := _track(turn, turn.step.call, str(response.message))):
        response.message = f"{turn.prompt('repeat.directive', count=repeat.count)}\n\n{response.message}"


@hook(_is_on)
def note_exception(turn: Turn, data: dict[str, Any]) -> None:
    error = model.argument(data, "exception", 2)
    if turn.step.call and not isinstance(error, CONTROL_FLOW):
        _track(turn, turn.step.call, f"{type(error).__name__}: {error}", raised=True)


@hook(_is_on)
def deliver_warning(turn: Turn) -> None:
    """Not from the tool's hook: nothing may stand between a native call and its result."""
    warning, turn.monologue.warning = turn.monologue.warning, ""
    if warning:
        turn.warn_model(warning, warning)


def _limit(settings: Settings) -> Limit:
    action = settings.tool_repeat_action
    return Limit(
        warn=0 if action == "stop" else settings.tool_repeat_warn_threshold,
        stop=0 if action == "warn" else settings.tool_repeat_stop_threshold,
    )


def _track(turn: Turn, call: PendingCall, result: str, raised: bool = False) -> Repeat | None:
    refused, turn.step.call, turn.step.call_refused = turn.step.call_refused, None, False
    nested = _nested_attempts(turn, call, result) if call.tool == "parallel" else []
    result = _JOB_DETAILS.sub("", result) if call.tool == "parallel" else result
    if refused:
        # A looping payload is rarely the same twice; that it loops again is the repeat.
        attempt = Attempt(call.tool, repeats.fingerprint(call.tool, "refused"), "", failed=True)
    else:
        attempt = _attempt(turn, call, result, raised)
    repeat = turn.monologue.repeats.add(attempt, _limit(turn.settings), nested)
    if repeat and (repeat.stop or repeat.first_warning):
        tools = ", ".join(f"`{label(turn, tool)}`" for tool in repeat.tools)
        what = turn.prompt(f"repeat.{repeat.kind}", tools=tools, count=repeat.count)
        if repeat.stop:
            turn.monologue.stop = turn.prompt("stop.repeat", what=what)
        else:
            turn.monologue.warning = turn.prompt("repeat.warning", what=what)
        records.count(turn, "repeat_stops" if repeat.stop else "repeat_warnings")
    return repeat


def _attempt(turn: Turn, call: PendingCall, result: str, broke: bool) -> Attempt:
    tool, settings = call.tool, turn.settings
    if _UNKNOWN_TOOL.match(result) and (turn.tool_is_unknown or tool not in turn.tools):
        return Attempt(tool, repeats.fingerprint(tool, "unknown"), "", failed=True)
    failed = broke or result == turn.chat.data.get(LAST_STOP) or _reads_as_error(result, settings)
    polls = not broke and (tool in OWN_TOOLS or repeats.is_poll(tool, call.args))
    fingerprint = repeats.fingerprint(tool, call.args, settings.tool_repeat_normalize_args)
    return Attempt(tool, fingerprint, repeats.result_digest(tool, result, failed), failed, polls)


def _reads_as_error(result: str, settings: Settings) -> bool:
    """A user's pattern may be slow, so it sees only the two ends of a long result."""
    text = result.strip()
    text = text if len(text) <= 2 * _RESULT_SAMPLE else f"{text[:_RESULT_SAMPLE]}\n{text[-_RESULT_SAMPLE:]}"
    return any(re.search(pattern, text, re.I) for pattern in settings.tool_repeat_error_patterns)


def _nested_attempts(turn: Turn, batch: PendingCall, result: str) -> list[Attempt]:
    calls = nested_calls(batch.args)
    try:
        jobs = json.loads(result)["jobs"][-len(calls) :]
    except (ValueError, KeyError, TypeError):
        return []
    return [
        _attempt(turn, PendingCall(tool, args), str(job.get("error") or job.get("result")), broke="error" in job)
        for (tool, args), job in zip(calls, jobs, strict=False)
        if job.get("state") in ("success", "error") and tool not in turn.settings.tool_repeat_ignored_tools
    ]
