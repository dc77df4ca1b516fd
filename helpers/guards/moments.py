"""The whole order of a turn: each moment of the host, and its guards in the order in which they are asked."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from . import new_secrets, recap
from .decisions import Decisions
from .loops import (
    breaker_reset,
    budget,
    degeneracy_check,
    depth,
    long_session,
    plain_answers,
    repeat_guard,
    retry_limit,
    stops,
)
from .replies import (
    bad_settings,
    beautifier,
    chat_turn_repair,
    clarifier,
    editor_listings,
    habits,
    hand_over,
    native_calls,
    process_tools_fallback,
    quote_rules,
    refusal,
    schema,
    setup_check,
    text_around_call,
)
from .turn import Turn

Guard = Callable[[Turn, Any], Decisions | Awaitable[Decisions]]
ALWAYS = "enabled"


@dataclass(frozen=True)
class Moment:
    name: str
    guards: dict[Guard, str]
    """Each with the setting that switches it on."""
    follows: str = ""
    """It comes once in a step, after that moment. Continuations and other plugins' requests pass the same hooks."""


STEP = Moment(
    "step",
    {
        bad_settings.tell: ALWAYS,
        new_secrets.check: ALWAYS,
        repeat_guard.warn: "tool_repeat_guard_enabled",
        budget.look_ahead: ALWAYS,
        breaker_reset.note_hand_over: "hand_over.preset",
        hand_over.hand_back: ALWAYS,
        hand_over.after_refusals: "hand_over.preset",
    },
)
PROMPT = Moment("prompt", {quote_rules.add: "quote_rules_enabled"})
REQUEST = Moment(
    "request",
    {
        stops.announce: ALWAYS,
        refusal.add_note: ALWAYS,
        hand_over.add_note: ALWAYS,
        habits.remind: "clarify_misformat_warning",
        degeneracy_check.listen: ALWAYS,
        long_session.count_round: "degeneracy.enabled",
        budget.count_request: ALWAYS,
    },
)
CHOICE = Moment("choice", {hand_over.choose: "hand_over.preset"})
MODEL = Moment("model", {schema.hold: ALWAYS, chat_turn_repair.read_to_end: ALWAYS}, follows="request")
REPLY = Moment(
    "reply",
    {
        budget.count_tokens: ALWAYS,
        chat_turn_repair.close_stream: ALWAYS,
        degeneracy_check.runaway: ALWAYS,
        schema.drop_rejected: ALWAYS,
        hand_over.on_error: ALWAYS,
        setup_check.look: ALWAYS,
        chat_turn_repair.judge: "primary_cascade_enabled",
        native_calls.check: "primary_cascade_enabled",
        setup_check.warn_of_limit: ALWAYS,
        plain_answers.let_second_through: ALWAYS,
        repeat_guard.let_polls_through: "tool_repeat_guard_enabled",
    },
    follows="request",
)
DRAWN = Moment("drawn", {beautifier.redraw: ALWAYS})
MESSAGE = Moment("message", {beautifier.mask_reply: ALWAYS, clarifier.clarify: "clarify_misformat_warning"})
STORED = Moment("stored", {beautifier.tidy_log: "beautify_enabled"})
WARNING = Moment(
    "warning",
    {
        breaker_reset.note_repeat: "stats_enabled",
        habits.note: ALWAYS,
        setup_check.stop_at_second: ALWAYS,
        breaker_reset.count_reply: ALWAYS,
    },
)
DISPATCH = Moment(
    "dispatch",
    {
        stops.end_turn: ALWAYS,
        process_tools_fallback.judge: "process_tools_fallback",
        plain_answers.end_at_second: ALWAYS,
    },
)
TOOL = Moment(
    "tool",
    {
        recap.note_step: ALWAYS,
        repeat_guard.note_call: "tool_repeat_guard_enabled",
        text_around_call.block_denied: ALWAYS,
        depth.check: ALWAYS,
        degeneracy_check.check_call: "degeneracy.enabled",
    },
)
RUNNING = Moment("running", {recap.note_start: "stats_enabled"})
RESULT = Moment(
    "result",
    {
        editor_listings.note: "check_calls_enabled",
        clarifier.say_what_ran: ALWAYS,
        repeat_guard.note_result: "tool_repeat_guard_enabled",
        breaker_reset.count_call: ALWAYS,
    },
)
FAILURE = Moment(
    "failure",
    {
        retry_limit.note_hosts_errors: ALWAYS,
        repeat_guard.note_failure: "tool_repeat_guard_enabled",
        breaker_reset.note_failure: ALWAYS,
    },
)
HANDLED = Moment("handled", {retry_limit.count: ALWAYS, setup_check.name_fatal_error: ALWAYS})
STOP = Moment(
    "stop",
    {hand_over.instead_of_stop: "hand_over.preset", depth.close_level: ALWAYS, repeat_guard.tell_superior: ALWAYS},
)
"""Has no hook: every `Stop` passes it before it is carried out."""
END = Moment("end", {hand_over.count_rescue: ALWAYS, stops.count_turn: "stats_enabled", stops.report: ALWAYS})
