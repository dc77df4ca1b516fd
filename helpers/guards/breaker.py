"""Replace the host's short fuse for misformats with a longer one that says why it blew."""

from typing import Any

from .. import records
from ..boundary import hook
from ..core.verdict import Cause
from ..host import model
from ..host.turn import Turn


@hook(lambda settings: settings.reset_unusable_loop_on_warning)
def reset(turn: Turn, data: dict[str, Any]) -> None:
    if model.argument(data, "message", 1) == turn.misformat_warning:
        turn.reset_breaker()


@hook(lambda settings: settings.give_up_after)
def count_unusable(turn: Turn, data: dict[str, Any]) -> None:
    """Repeated replies count too: some hosts have no breaker to stop them."""
    warning, monologue = model.argument(data, "message", 1), turn.monologue
    if warning not in (turn.misformat_warning, turn.repeat_warning) or monologue.unusable_iteration == turn.iteration:
        return
    in_a_row = monologue.unusable_iteration == turn.iteration - 1
    monologue.unusable_in_a_row = monologue.unusable_in_a_row + 1 if in_a_row else 1
    monologue.unusable_iteration = turn.iteration
    if monologue.unusable_in_a_row >= turn.settings.give_up_after:
        cause = Cause(turn.step.cause or Cause.UNREADABLE).phrase
        reason = "it was the same as the one before" if warning == turn.repeat_warning else cause
        monologue.stop = turn.prompt("stop.unusable", count=monologue.unusable_in_a_row, reason=reason)
        records.count(turn, "aborts")
