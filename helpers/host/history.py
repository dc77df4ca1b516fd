"""What the model is shown of earlier steps."""

from functools import cached_property
from typing import Any

from helpers.errors import HandledException

from .. import paths
from ..core.verdict import encodable
from . import internals, secrets
from .model_call import result_of
from .payload import Payload

_REPLAY = f"_{paths.NAME}_replay"


class History:
    def __init__(self, agent: Any) -> None:
        self._agent, self._loop = agent, agent.loop_data

    @cached_property
    def misformat_warning(self) -> str:
        """The host's breaker counts a warning only if it equals the host's own text."""
        return str(self._agent.read_prompt("fw.msg_misformat.md"))

    @cached_property
    def repeat_warning(self) -> str:
        return str(self._agent.read_prompt("fw.msg_repeat.md"))

    @property
    def last_reply(self) -> str:
        return str(self._loop.last_response)

    def allow_repeat(self) -> None:
        """The host does not run a reply that equals the one before it."""
        internals.forget_last_response(self._loop)

    def add_reply(self, text: str, step_id: str) -> Any:
        message = self._agent.hist_add_ai_response(text, id=step_id, llm_result=result_of(text))
        # Context Doctor has by now put its own completion of the reply into history.
        self._overwrite(message, text)
        return message

    @property
    def last_warning(self) -> Any:
        messages = self._agent.history.current.messages
        content = messages[-1].content if messages else None
        return messages[-1] if isinstance(content, dict) and "system_warning" in content else None

    def remove(self, messages: list[Any]) -> None:
        if messages:
            internals.remove_messages(self._agent, messages)
            self.replay_next()

    def rewrite_reply(self, old: str, text: str) -> Any:
        """For a reply that is in history already. Returns its message, if it is there."""
        messages = self._agent.history.current.messages
        if messages and messages[-1].ai and self.last_reply == old:
            self._overwrite(messages[-1], text)
            self.replay_next()
            return messages[-1]
        return None

    def _overwrite(self, message: Any, text: str) -> None:
        masked = secrets.masked(text, self._agent.context)
        internals.rewrite_stored_reply(message, masked, [item.to_dict() for item in result_of(masked).output_items])

    def add_warning(self, text: str, item_id: str) -> None:
        """The host's breaker may raise from here."""
        self._agent.hist_add_warning(encodable(text), id=item_id)

    def reset_breaker(self) -> None:
        internals.reset_breaker(self._loop)

    def replay_next(self) -> None:
        """A Responses provider keeps the reply as it was sent, unless the next request replays ours."""
        self._agent.data[_REPLAY] = True

    def replay_if_due(self) -> None:
        if self._agent.data.pop(_REPLAY, False):
            internals.replay_history(self._agent)


class AddedWarning(Payload):
    """The host's `hist_add_warning`."""

    parameters = ("message",)

    @property
    def text(self) -> Any:
        return self._argument("message")

    def end_turn_with_error(self, line: str) -> None:
        """As the host's breaker does."""
        self._data["exception"] = HandledException(line)


class NewMessage:
    """A message on its way into history."""

    def __init__(self, content_data: dict[str, Any]) -> None:
        self._data = content_data

    @property
    def text(self) -> str | None:
        content = self._data["content"]
        return content if isinstance(content, str) else None

    def replace_text(self, text: str) -> None:
        self._data["content"] = text

    @property
    def warning(self) -> Any:
        content = self._data["content"]
        return content.get("system_warning") if isinstance(content, dict) else None

    def replace_warning(self, text: str) -> None:
        self._data["content"] = {**self._data["content"], "system_warning": text}
