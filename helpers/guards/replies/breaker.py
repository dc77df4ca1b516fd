"""Replace the host's short fuse for misformats with a longer one that says why it blew."""

from ...core.verdict import Cause
from ...host.history import AddedWarning
from .. import records
from ..boundary import hook
from ..state import Stop, StopKind
from ..turn import Turn


@hook(lambda settings: settings.reset_unusable_loop_on_warning)
def reset(turn: Turn, added: AddedWarning) -> None:
    if added.text == turn.history.misformat_warning:
        turn.history.reset_breaker()


@hook(lambda settings: settings.give_up_after)
def count_unusable(turn: Turn, added: AddedWarning) -> None:
    """Repeated replies count too: some hosts have no breaker to stop them."""
    warning, monologue = added.text, turn.monologue
    if (
        warning not in (turn.history.misformat_warning, turn.history.repeat_warning)
        or monologue.unusable_iteration == turn.agent.iteration
    ):
        return
    in_a_row = monologue.unusable_iteration == turn.agent.iteration - 1
    monologue.unusable_in_a_row = monologue.unusable_in_a_row + 1 if in_a_row else 1
    monologue.unusable_iteration = turn.agent.iteration
    if monologue.unusable_in_a_row >= turn.settings.give_up_after:
        cause = (turn.step.refusal.cause if turn.step.refusal else Cause.UNREADABLE).phrase
        reason = "it was the same as the one before" if warning == turn.history.repeat_warning else cause
        monologue.stop = Stop(StopKind.UNUSABLE, {"count": monologue.unusable_in_a_row, "reason": reason})
        records.count(turn, "aborts")
