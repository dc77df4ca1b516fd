"""A whole run of an agent: which model it asks, who started it, and how they hear of its end."""

import html
import re
from enum import Enum, auto
from typing import Any

from helpers.errors import HandledException

from .. import paths
from . import internals
from .payload import Payload


class Caller(Enum):
    PERSON = auto()
    PROGRAM = auto()
    SCHEDULE = auto()
    """A task that is to run again."""


class ModelChoice(Payload):
    """The host's `get_chat_model`."""

    @property
    def is_main(self) -> bool:
        """The loop's data outlives its turn."""
        return self._data["args"][0].context.streaming_agent is not None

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
        return Caller.PROGRAM if context.type.value == "background" or internals.is_api_chat(context) else Caller.PERSON

    def fail(self, reason: str) -> None:
        # The external API puts the text into its JSON unescaped.
        line = " ".join(re.sub(r"[\\\x00-\x1f]", " ", reason).replace('"', "'").split())
        if self.caller is Caller.SCHEDULE:
            # The scheduler's own form. After an exception the task would never be due again.
            self._data["result"] = f"ERROR: {line}"
        else:
            self._data["exception"] = HandledException(line)


def notify(text: str) -> None:
    from helpers.notification import NotificationManager, NotificationPriority, NotificationType

    NotificationManager.send_notification(
        NotificationType.ERROR,
        NotificationPriority.HIGH,
        html.escape(text),
        "Misformat Guard",
        display_time=10,
        group=paths.NAME,
    )
