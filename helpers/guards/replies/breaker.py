"""Replace the host's short fuse for misformats with a longer one that says why it blew."""

from ...core.verdict import Cause, Refusal
from ...host.history import AddedWarning
from ...host.page import Line
from ...review import call_rules, explain
from ...store.entries import EventKind
from .. import records
from ..boundary import contained, hook
from ..state import Stop, StopKind
from ..turn import Turn


@hook()
def count_unusable(turn: Turn, added: AddedWarning) -> None:
    """Repeated replies count too: some hosts have no breaker to stop them."""
    is_misformat = added.text == turn.history.misformat_warning
    if not is_misformat and added.text != turn.history.repeat_warning:
        return
    if not is_misformat:
        with contained(turn.agent.raw, "records.blocked"):
            records.blocked(turn, "Agent Zero does not run a reply that equals the one before it")
    count, limit = _count(turn), turn.settings.give_up_after
    last, failing = turn.monologue.repeats.last, call_rules(turn.settings).failing.stop
    if not is_misformat and last and last.failed and failing and count + 1 >= failing:
        turn.monologue.stop = Stop(
            StopKind.REPEAT,
            {"what": turn.agent.prompt("repeat.resent", tools=f"`{turn.label(last.tool)}`", count=count)},
        )
        records.event(
            turn, EventKind.LOOP, "stopped", "a call that had failed was sent again unchanged", "repeat_stops"
        )
    refusal = turn.step.refusal or Refusal(Cause.UNREADABLE)
    if limit and count >= limit:
        reason = explain(refusal, turn.label) if is_misformat else "it was the same as the one before"
        if count > limit:
            # The stop was due before this reply, so something of ours has failed.
            line = f"Misformat Guard stopped this turn after {count} unusable replies in a row: {reason}."
            added.end_turn_with_error(line)
            turn.page.warn(Line(f"Turn stopped after {count} unusable replies", line))
            return
        advice = "stop.text_around_call" if refusal.cause == Cause.INTENT else ""
        _give_up(turn, count, reason, advice)
    # Last, so that the host's breaker is left armed if anything above fails.
    repeats_failure = bool(limit and last and (last.failed or last.busy))
    if (is_misformat or repeats_failure) and turn.settings.reset_unusable_loop_on_warning:
        turn.history.reset_breaker()


def count_refused_call(turn: Turn, reason: str) -> None:
    """A call that we kept from its tool. The repeat guard may be off, and it ignores answers."""
    count, limit = _count(turn), turn.settings.give_up_after
    turn.monologue.last_blocked = True
    if limit and count >= limit:
        _give_up(turn, count, reason)


def _give_up(turn: Turn, count: int, reason: str, advice: str = "") -> None:
    turn.monologue.stop = Stop(StopKind.UNUSABLE, {"count": count, "reason": reason}, advice)
    records.event(
        turn, EventKind.GIVE_UP, "stopped", f"{count} unusable replies in a row; the last: {reason}", "aborts"
    )


def _count(turn: Turn) -> int:
    """Once for each step."""
    monologue, iteration = turn.monologue, turn.agent.iteration
    if monologue.unusable_iteration != iteration:
        in_a_row = monologue.unusable_iteration == iteration - 1
        monologue.unusable_in_a_row = monologue.unusable_in_a_row + 1 if in_a_row else 1
        monologue.unusable_iteration = iteration
    return monologue.unusable_in_a_row
