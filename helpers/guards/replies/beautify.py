"""Leave the log saying what history and the tool got, whatever other plugins did to it since."""

from ..boundary import hook
from ..turn import Turn


@hook(lambda settings: settings.beautify_enabled)
def tidy_log(turn: Turn) -> None:
    if accepted := turn.step.accepted:
        turn.page.set_step(
            turn.chat.masked(accepted.clean if turn.settings.update_log else accepted.raw), accepted.note
        )
        if accepted.answer:
            turn.page.set_bubble(accepted.answer)
