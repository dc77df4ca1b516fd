"""A chat, and the person who may be watching it."""

from pathlib import Path
from typing import Any

from .. import paths
from . import internals, secrets


def saved_chats_folder() -> Path:
    from helpers import files, persist_chat

    return Path(files.get_abs_path(persist_chat.CHATS_FOLDER))


def is_any_running() -> bool:
    """Tells whether any chat or scheduled task is at work."""
    from agent import AgentContext

    return any(each.is_running() or each.streaming_agent for each in AgentContext.all())


class Chat:
    def __init__(self, context: Any) -> None:
        self._context = context

    @staticmethod
    def of(agent: Any) -> "Chat":
        return Chat(agent.context)

    @staticmethod
    def find(chat_id: str) -> "Chat | None":
        from agent import AgentContext

        context = AgentContext.get(chat_id)
        return Chat(context) if context else None

    @property
    def id(self) -> str:
        return str(self._context.id)

    @property
    def log_id(self) -> str:
        """Returns the id of the chat's log, which changes when the chat is cleared."""
        return str(self._context.log.guid)

    @property
    def name(self) -> str:
        return str(self._context.name or f"Chat #{self._context.no}")

    @property
    def first_agent(self) -> Any:
        return self._context.agent0

    @property
    def memory(self) -> dict[str, Any]:
        """Returns our state for this chat, which lasts for as long as the chat is loaded.

        The underscore in its key keeps it out of the saved chat.
        """
        found: dict[str, Any] = self._context.data.setdefault(f"_{paths.NAME}", {})
        return found

    def load(self, key: str) -> Any:
        return self._context.get_data(f"{paths.NAME}_{key}")

    def save(self, key: str, value: Any) -> None:
        """Stores a value in the chat, so that it survives a restart."""
        self._context.set_data(f"{paths.NAME}_{key}", value)

    @property
    def secrets(self) -> dict[str, str]:
        return dict(secrets.load(self._context))

    def masked(self, text: str) -> str:
        return secrets.masked(text, self._context)

    def leave_note(self, heading: str, text: str) -> None:
        self._context.log.log(type="hint", heading=heading, content=text, update_progress="none")

    @property
    def is_running(self) -> bool:
        return bool(self._context.is_running())

    @property
    def is_paused(self) -> bool:
        return bool(self._context.paused)

    @property
    def queued_messages(self) -> list[str]:
        """Returns the ids of the messages that the user has typed and the host is holding back."""
        return internals.queued_messages(self._context)

    def deliver_queued(self) -> None:
        """Hands the queued messages to the agent now, as one."""
        # The page shows a message as waiting until it has seen it in the queue, and it may never have.
        self._context.set_output_data(f"_{paths.NAME}_delivered", self.queued_messages)
        internals.deliver_queued(self._context)
        internals.push_to_pages()

    @property
    def open_pages(self) -> int | None:
        """Returns how many WebUI pages are open, or None where nobody could ever see this chat."""
        return None if self._context.type.value == "background" else internals.open_pages()
