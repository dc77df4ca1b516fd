"""What the model is shown of earlier steps."""

from typing import Any

from .. import paths
from ..core.verdict import encodable
from . import internals, secrets
from .model_call import result_of

_REPLAY = f"_{paths.NAME}_replay"


class History:
    def __init__(self, agent: Any) -> None:
        self._agent, self._loop = agent, agent.loop_data

    def allow_repeat(self) -> None:
        """Lets the next reply run even if it equals the one before it, which the host would otherwise refuse."""
        internals.forget_last_response(self._loop)

    def add_reply(self, text: str, step_id: str) -> Any:
        message = self._agent.hist_add_ai_response(text, id=step_id, llm_result=result_of(text))
        # Context Doctor has by now put its own completion of the reply into history.
        self._overwrite(message, text)
        return message

    @property
    def last_warning(self) -> Any:
        """Returns the last message in history if it is a warning, and None otherwise."""
        last = internals.last_message(self._agent)
        return last if last and isinstance(last.content, dict) and "system_warning" in last.content else None

    def remove(self, messages: list[Any]) -> None:
        if messages:
            internals.remove_messages(self._agent, messages)
            self.replay_next()

    def rewrite_reply(self, old: str | None, text: str) -> Any:
        """Replaces a reply that is already the last message in history.

        Returns its message, or None if it is not there.
        """
        last = internals.last_message(self._agent)
        if last and last.ai and internals.last_response(self._loop) == old:
            self._overwrite(last, text)
            self.replay_next()
            return last
        return None

    def _overwrite(self, message: Any, text: str) -> None:
        masked = secrets.masked(text, self._agent.context)
        internals.rewrite_stored_reply(message, masked, [item.to_dict() for item in result_of(masked).output_items])

    def add_warning(self, text: str, item_id: str) -> None:
        """Adds a warning for the model to history. The host's breaker may raise from here."""
        self._agent.hist_add_warning(encodable(text), id=item_id)

    def count_towards_breaker(self, warning: str, item_id: str) -> None:
        """Makes the host's breaker count a reply that is not in history.

        The breaker sees only warnings, as they are added. So this adds one and removes it again.
        """
        try:
            self.add_warning(warning, item_id)
        finally:
            self.remove([self.last_warning])

    def reset_breaker(self, before_warning: bool = True) -> None:
        internals.reset_breaker(self._loop, before_warning)

    def replay_next(self) -> None:
        """Makes the next request send our history in full.

        A Responses provider would otherwise keep using the reply as it was sent.
        """
        self._agent.data[_REPLAY] = True

    def replay_if_due(self) -> None:
        if self._agent.data.pop(_REPLAY, False):
            internals.replay_history(self._agent)
