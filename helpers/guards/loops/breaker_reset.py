"""Replace the host's short fuse for misformats with a longer one that says why it blew."""

from dataclasses import dataclass

from ... import cases
from ...core.verdict import Cause, Refusal
from ...host.lines import Line
from ...host.messages import AddedWarning
from ...host.tool_call import Failure, ToolResult
from ...review import call_rules, explain
from ...store.entries import EventKind
from ..decisions import Decision, Decisions, Fail, Record, ResetBreaker, Settle, Stop
from ..turn import Turn
from . import repeat_guard

MAX_CUTS = 3
"""Each try starts from nothing, and costs a whole reply."""
_ADVICE = {Cause.INTENT: "stop.text_around_call", Cause.CUT_OFF: "stop.shorter"}


@dataclass
class Unusable:
    count: int = 0
    cuts: int = 0
    given_up_at: int = 0
    """The count at which another preset took over in place of a stop. It has `give_up_after` tries of its own."""


def note_repeat(turn: Turn, added: AddedWarning) -> Settle | None:
    is_repeat = added.text == turn.agent.repeat_warning
    return Settle("Agent Zero does not run a reply that equals the one before it") if is_repeat else None


def count_reply(turn: Turn, added: AddedWarning) -> Decisions:
    """Repeated replies count too: some hosts have no breaker to stop them."""
    is_misformat = added.text == turn.agent.misformat_warning
    if not is_misformat and added.text != turn.agent.repeat_warning:
        return None
    count = _count(turn)
    limit = _limit(turn)
    last, failing = repeat_guard.last_attempt(turn), call_rules(turn.settings).failing.stop
    refusal = turn.last_refusal or Refusal(Cause.UNREADABLE)
    reason = explain(refusal, turn.label) if is_misformat else "it was the same as the one before"
    cuts = _count_cuts(turn, count, is_misformat and refusal.cause == Cause.CUT_OFF)
    decided: list[Decision] = []
    if limit and count > limit:
        # The stop was due before this reply, so something of ours has failed.
        text = f"Misformat Guard stopped this turn after {count} unusable replies in a row: {reason}."
        return Fail(Line(f"Turn stopped after {count} unusable replies", text))
    if count == limit:
        decided.append(_give_up(turn, count, reason, _ADVICE.get(refusal.cause, "stop.try_again")))
    elif limit and cuts >= MAX_CUTS:
        case = cases.limit("cut-off replies in a row", MAX_CUTS, cuts)
        record = Record(EventKind.GIVE_UP, "stopped", f"{MAX_CUTS} replies in a row were cut off", case, "aborts")
        notice = turn.agent.prompt("stop.cut_off", count=MAX_CUTS)
        decided.append(Stop(f"{notice}\n\n{turn.agent.prompt('stop.shorter')}", record))
    elif not is_misformat and last and last.failed and failing and count + 1 >= failing:
        what = turn.agent.prompt("repeat.resent", tools=f"`{turn.label(last.tool)}`", count=count)
        note, case = "a call that had failed was sent again unchanged", repeat_guard.case(turn, resent=count)
        record = Record(EventKind.LOOP, "stopped", note, case, "repeat_stops")
        decided.append(Stop(turn.agent.prompt("stop.repeat", what=what), record))
    repeats_failure = bool(limit and last and (last.failed or last.busy))
    if (is_misformat or repeats_failure) and turn.settings.reset_unusable_loop_on_warning:
        # Last, so that the host's breaker is left armed if the stop fails.
        decided.append(ResetBreaker())
    return tuple(decided)


def count_call(turn: Turn, result: ToolResult) -> Stop | None:
    """A call that we kept from its tool is unusable too. The repeat guard may be off, and it ignores answers."""
    if not result.block:
        _start_again(turn)
    elif (count := _count(turn)) >= _limit(turn) > 0:
        return _give_up(turn, count, result.block.reason)
    return None


def note_failure(turn: Turn, failure: Failure) -> None:
    if failure.fault and turn.step.accepted:
        _start_again(turn)


def _give_up(turn: Turn, count: int, reason: str, advice: str = "stop.try_again") -> Stop:
    notice = turn.agent.prompt("stop.unusable", count=count, reason=reason)
    note = f"{count} unusable replies in a row; the last: {reason}"
    retry = turn.pending.retry
    case = cases.limit("give_up_after", turn.settings.give_up_after, count, retry.asked.judged.raw if retry else "")
    record = Record(EventKind.GIVE_UP, "stopped", note, case, "aborts")
    return Stop(f"{notice}\n\n{turn.agent.prompt(advice)}", record)


def note_hand_over(turn: Turn, event: None) -> None:
    in_a_row, hand_over = turn.for_message(Unusable), turn.pending.hand_over
    if hand_over and hand_over.averted and in_a_row.count >= _limit(turn):
        in_a_row.given_up_at = in_a_row.count


def _limit(turn: Turn) -> int:
    """0 is never."""
    most = turn.settings.give_up_after
    return most and turn.for_message(Unusable).given_up_at + most


def _start_again(turn: Turn) -> None:
    in_a_row = turn.for_message(Unusable)
    in_a_row.count = in_a_row.given_up_at = 0


def _count(turn: Turn) -> int:
    """Once for each step."""
    in_a_row, in_step = turn.for_message(Unusable), turn.for_step(Unusable)
    in_a_row.count, in_step.count = in_a_row.count + 1 - in_step.count, 1
    return in_a_row.count


def _count_cuts(turn: Turn, unusable: int, is_cut: bool) -> int:
    """The first unusable reply in a row starts afresh."""
    in_a_row = turn.for_model(Unusable)
    before = in_a_row.cuts if unusable > 1 else 0
    in_a_row.cuts = before + 1 if is_cut else 0
    return in_a_row.cuts
