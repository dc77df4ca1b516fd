"""Count the unusable replies in a row, and end the turn with the reason when there are too many.

This takes the place of the host's own breaker, which ends the turn sooner and gives no reason.
"""

from dataclasses import dataclass

from ... import cases
from ...core.verdict import Cause
from ...core.work import stock
from ...core.work.journal import Fate
from ...host.messages import AddedWarning
from ...host.notices import Notice
from ...host.tool_call import Failure, ToolResult
from ...review import explain
from ...store.entries import EventKind
from ..outcomes import AskAgain, Event, Stop
from ..replies import accepting, retrying
from ..turn import Turn
from . import repeat_guard

MAX_CUTS = 3
"""Each try after a cut starts from nothing, and costs a whole reply."""
_ADVICE = {Cause.INTENT: "stop.text_around_call", Cause.CUT_OFF: "stop.shorter", Cause.FILTERED: "stop.filter"}


@dataclass
class Unusable:
    count: int = 0
    cuts: int = 0
    given_up_at: int = 0
    """The count at which another preset took over in place of our stop. It has `give_up_after` tries of its own."""


@dataclass
class Counted:
    is_counted: bool = False


def count_refusal(turn: Turn, asked: AskAgain) -> Stop | None:
    cause, row = asked.refusal.cause, turn.for_message(Unusable)
    advice = _ADVICE.get(cause, "stop.try_again")
    if cause == Cause.CUT_OFF and asked.judged.reply.is_filtered is None:
        advice = "stop.limit_or_filter"
    stop, retry = _count(turn, explain(asked.refusal, turn.label), advice), retrying.current(turn)
    # An answer that comes in parts loses nothing by a cut.
    row.cuts = row.cuts + 1 if cause in (Cause.CUT_OFF, Cause.FILTERED) and not (retry and retry.goes_on) else 0
    if not stop and turn.settings.give_up_after and row.cuts >= MAX_CUTS:
        case = cases.limit("cut-off replies in a row", MAX_CUTS, row.cuts)
        event = Event(EventKind.GIVE_UP, "stopped", f"{MAX_CUTS} replies in a row were cut off", case, "aborts")
        notice = turn.agent.prompt("stop.cut_off", count=MAX_CUTS)
        stop = Stop(f"{notice}\n\n{turn.agent.prompt(advice)}", event)
    # This comes last, so that the host's breaker still counts the reply if anything above fails.
    if retry:
        retry.is_counted = turn.settings.reset_unusable_loop_on_warning
    return stop


def count_hosts_warning(turn: Turn, added: AddedWarning) -> Stop | None:
    """Counts a reply that the host itself did not run. Repeats count too, since some hosts have no breaker."""
    is_repeat, retry = added.text == turn.agent.repeat_warning, retrying.current(turn)
    if not is_repeat and (added.text != turn.agent.misformat_warning or (retry and added.id == retry.id)):
        return None
    turn.for_message(Unusable).cuts = 0
    if not is_repeat:
        stop, is_ours_to_end = _count(turn, Cause.UNREADABLE.phrase), True
    else:
        turn.effects.record_blocked("Agent Zero does not run a reply that equals the one before it")
        stop = _count(turn, "it was the same as the one before")
        if not stop and turn.settings.tool_repeat_guard_enabled:
            stop = repeat_guard.stop_if_resent_too_often(turn, turn.for_message(Unusable).count)
        last = repeat_guard.last_step(turn)
        is_ours_to_end = bool(turn.settings.give_up_after and last and last.fate != Fate.RAN)
    if is_ours_to_end and turn.settings.reset_unusable_loop_on_warning:
        turn.effects.reset_breaker()
    return stop


def count_call(turn: Turn, result: ToolResult) -> Stop | None:
    """Counts a call that we kept from its tool. The repeat guard may be off, and it ignores answers."""
    if result.block:
        return None if result.block.fate == Fate.SWALLOWED else _count(turn, result.block.reason)
    # Our own tools do nothing for the task, so a call to one does not show that the model has recovered.
    if result.tool not in stock.OWN_TOOLS:
        _start_again(turn)
    return None


def note_failure(turn: Turn, failure: Failure) -> None:
    """A tool that raises has run, so its call was usable."""
    if failure.fault and accepting.current(turn):
        _start_again(turn)


def give_new_tries(turn: Turn) -> None:
    """Prepares the counts for a preset that takes over."""
    row = turn.for_message(Unusable)
    row.cuts = 0
    if row.count >= row.given_up_at + turn.settings.give_up_after:
        row.given_up_at = row.count


def _start_again(turn: Turn) -> None:
    row = turn.for_message(Unusable)
    row.count = row.cuts = row.given_up_at = 0


def _count(turn: Turn, reason: str, advice: str = "stop.try_again") -> Stop | None:
    """Counts this step once, and returns the stop if that reaches the limit."""
    row, step, most = turn.for_message(Unusable), turn.for_step(Counted), turn.settings.give_up_after
    if not step.is_counted:
        row.count, step.is_counted = row.count + 1, True
    if not most or row.count < row.given_up_at + most:
        return None
    if row.count > row.given_up_at + most:
        # The stop was due before this reply, so something of ours has failed.
        text = f"Misformat Guard stopped this turn after {row.count} unusable replies in a row: {reason}."
        turn.effects.end_turn_with_error(Notice(f"Turn stopped after {row.count} unusable replies", text))
    retry, notice = retrying.current(turn), turn.agent.prompt("stop.unusable", count=row.count, reason=reason)
    case = cases.limit("give_up_after", most, row.count, retry.judged.raw if retry else "")
    note = f"{row.count} unusable replies in a row; the last: {reason}"
    return Stop(f"{notice}\n\n{turn.agent.prompt(advice)}", Event(EventKind.GIVE_UP, "stopped", note, case, "aborts"))
