"""Keep secrets out of the replies that we put into history."""

from ...host.history import NewMessage
from ..boundary import hook
from ..turn import Turn


@hook()
def mask_reply(turn: Turn, message: NewMessage) -> None:
    """A repair escapes the quotes in a secret that the model typed, and the host masks it only unescaped."""
    if turn.step.accepted and message.text is not None:
        message.replace_text(turn.chat.masked(message.text))
