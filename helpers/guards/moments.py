"""The whole order of a turn: each moment of the host, and its guards in the order in which they are asked."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from . import new_secrets, stepping_aside
from .loops import (
    budget,
    depth,
    give_up,
    hand_over,
    long_session,
    looping_text,
    plain_answers,
    repeat_guard,
    retry_limit,
    stopping,
    turn_end,
)
from .outcomes import Outcome
from .replies import (
    accepting,
    advice,
    bad_settings,
    continuation,
    habits,
    judging,
    quote_rules,
    retrying,
    schema,
    setup_check,
    streaming,
)
from .turn import Turn
from .work import denials, editing, journaling, terminal, unfinished_work

Guard = Callable[[Turn, Any], Outcome | Awaitable[Outcome | None] | None]
ALWAYS = "enabled"


@dataclass(frozen=True)
class Moment:
    name: str
    guards: dict[Guard, str]
    """Each guard, with the setting that switches it on."""
    follows: str = ""
    """If set, this moment comes once in a step, after that one. Other requests pass the same hooks."""


STEP = Moment(
    "step",
    {
        bad_settings.tell: ALWAYS,
        new_secrets.check: ALWAYS,
        repeat_guard.warn: "tool_repeat_guard_enabled",
        budget.look_ahead: ALWAYS,
        hand_over.hand_back: ALWAYS,
        hand_over.after_refusals: "hand_over.preset",
    },
)
PROMPT = Moment("prompt", {quote_rules.add: "quote_rules_enabled"})
REQUEST = Moment(
    "request",
    {
        stopping.announce: ALWAYS,
        retrying.add_note: ALWAYS,
        hand_over.add_note: ALWAYS,
        habits.remind: "clarify_misformat_warning",
        streaming.listen: ALWAYS,
        long_session.count_round: "degeneracy.enabled",
        budget.count_request: ALWAYS,
    },
)
CHOICE = Moment("choice", {hand_over.choose: "hand_over.preset", continuation.prepare_request: ALWAYS})
MODEL = Moment(
    "model",
    {
        stepping_aside.check_replay: ALWAYS,
        advice.note_call_form: ALWAYS,
        schema.hold: ALWAYS,
        streaming.read_to_end: ALWAYS,
    },
    follows="request",
)
REPLY = Moment(
    "reply",
    {
        streaming.take_cut_reply: "primary_cascade_enabled",
        budget.count_tokens: ALWAYS,
        streaming.close: ALWAYS,
        looping_text.check_reply: ALWAYS,
        schema.drop_rejected: ALWAYS,
        hand_over.on_error: ALWAYS,
        setup_check.look: ALWAYS,
        judging.note_as_sent: "process_tools_fallback",
        judging.text_reply: "primary_cascade_enabled",
        judging.native_calls: "primary_cascade_enabled",
        setup_check.warn_of_limit: ALWAYS,
        plain_answers.let_second_through: ALWAYS,
        repeat_guard.let_polls_through: "tool_repeat_guard_enabled",
    },
    follows="request",
)
REFUSED = Moment(
    "refused",
    {
        journaling.note_refusal: ALWAYS,
        habits.note: ALWAYS,
        setup_check.stop_at_second: ALWAYS,
        give_up.count_refusal: ALWAYS,
    },
)
"""This moment has no hook. The pipeline runs it for every reply that is refused."""
DRAWN = Moment("drawn", {stepping_aside.after_request: ALWAYS, accepting.redraw: ALWAYS})
MESSAGE = Moment("message", {accepting.mask_reply: ALWAYS, retrying.name_the_cause: "clarify_misformat_warning"})
STORED = Moment("stored", {accepting.tidy_log: "beautify_enabled"})
WARNING = Moment("warning", {give_up.count_hosts_warning: ALWAYS})
DISPATCH = Moment(
    "dispatch",
    {stopping.end_turn: ALWAYS, judging.safety_net: "process_tools_fallback", plain_answers.end_at_second: ALWAYS},
)
TOOL = Moment(
    "tool",
    {
        stepping_aside.before_tool: ALWAYS,
        journaling.note_call: ALWAYS,
        accepting.block_refused: ALWAYS,
        denials.block: ALWAYS,
        depth.check: ALWAYS,
        looping_text.check_call: "degeneracy.enabled",
    },
)
RUNNING = Moment(
    "running",
    {
        editing.expand_includes: "check_edits_enabled",
        editing.check_encoding: "check_edits_enabled",
        terminal.prepare: "track_terminal",
        accepting.record_start: "stats_enabled",
    },
)
PATCH = Moment("patch", {editing.note_file: "check_edits_enabled"})
PATCHED = Moment("patched", {editing.restore_file: "check_edits_enabled"})
RESULT = Moment(
    "result",
    {
        stepping_aside.after_tool: ALWAYS,
        terminal.report: "track_terminal",
        journaling.note_result: ALWAYS,
        terminal.say_if_swallowed: "report_unfinished",
        editing.show_the_way: "check_edits_enabled",
        judging.say_what_ran: ALWAYS,
        unfinished_work.report: "report_unfinished",
        repeat_guard.check_result: "tool_repeat_guard_enabled",
        give_up.count_call: ALWAYS,
    },
)
FAILURE = Moment(
    "failure",
    {
        retry_limit.note_hosts_errors: ALWAYS,
        journaling.note_failure: ALWAYS,
        repeat_guard.check_failure: "tool_repeat_guard_enabled",
        give_up.note_failure: ALWAYS,
    },
)
HANDLED = Moment("handled", {retry_limit.count: ALWAYS, setup_check.name_fatal_error: ALWAYS})
STOP = Moment("stop", {depth.close_level: ALWAYS, journaling.note_stop: ALWAYS})
"""This moment has no hook. The pipeline runs it for every stop that no other preset takes over from."""
END = Moment("end", {hand_over.count_rescue: ALWAYS, turn_end.count: "stats_enabled", turn_end.report: ALWAYS})
