"""A whole run of an agent: which model it asks, who started it, and how they hear of its end."""

import re
from enum import Enum, auto
from typing import Any

from helpers.errors import HandledException

from . import internals
from .chat import Chat
from .chat_model import Request
from .payload import Payload

_API_WAITS = "api_waits"


class Caller(Enum):
    PERSON = auto()
    PROGRAM = auto()
    SCHEDULE = auto()
    """A task that is to run again."""


class ModelChoice(Payload):
    """Wraps a call to the host's `get_chat_model`."""

    @property
    def is_main(self) -> bool:
        """Tells whether the model is wanted while a turn is running.

        The loop's data cannot show that, since it outlives its turn.
        """
        return self._data["args"][0].context.streaming_agent is not None

    @property
    def request(self) -> Request:
        return Request({"model": self._data["result"]})

    def use(self, model: Any) -> None:
        self._data["result"] = model


class RunEnd(Payload):
    """The end of the host's `monologue`."""

    @property
    def has_answer(self) -> bool:
        return self._data["exception"] is None

    @property
    def has_failed(self) -> bool:
        return isinstance(self._data["exception"], HandledException)

    @property
    def caller(self) -> Caller:
        context = self._data["args"][0].context
        if (recurs := internals.running_task_recurs(context)) is not None:
            return Caller.SCHEDULE if recurs else Caller.PROGRAM
        is_programs = context.type.value == "background" or Chat(context).memory.get(_API_WAITS)
        return Caller.PROGRAM if is_programs else Caller.PERSON

    def fail(self, reason: str) -> None:
        """Reports the run as failed, in the form that its caller understands."""
        # The external API puts the text into its JSON unescaped.
        line = " ".join(re.sub(r"[\\\x00-\x1f]", " ", reason).replace('"', "'").split())
        if self.caller is Caller.SCHEDULE:
            # This is how the scheduler itself words a failure. After an exception the task would never be due again.
            self._data["result"] = f"ERROR: {line}"
        else:
            self._data["exception"] = HandledException(line)


def note_sender(data: dict[str, Any]) -> None:
    """Notes, at the host's `communicate`, whether the external API will wait for the end of this run."""
    chat = Chat(data["args"][0])
    chat.memory[_API_WAITS] = internals.is_called_by_api() or (chat.is_running and chat.memory.get(_API_WAITS, False))
