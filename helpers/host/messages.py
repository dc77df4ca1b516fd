"""Text on its way to the model: the system prompt, and new messages of history."""

from typing import Any

from .payload import Payload


class AddedWarning(Payload):
    """Wraps a call to the host's `hist_add_warning`."""

    parameters = ("message", "id")

    @property
    def text(self) -> Any:
        return self._argument("message")

    @property
    def id(self) -> str:
        return str(self._argument("id") or "")


class NewMessage:
    """A message on its way into history."""

    def __init__(self, content_data: dict[str, Any]) -> None:
        self._data = content_data

    @property
    def text(self) -> str | None:
        content = self._data["content"]
        return content if isinstance(content, str) else None

    @property
    def warning(self) -> Any:
        content = self._data["content"]
        return content.get("system_warning") if isinstance(content, dict) else None

    def rewrite(self, text: str) -> None:
        self._data["content"] = text if self.warning is None else {**self._data["content"], "system_warning": text}


class SystemPrompt:
    def __init__(self, parts: list[str]) -> None:
        self._parts = parts

    def add(self, text: str) -> None:
        self._parts.append(text)

    def remove(self, text: str) -> None:
        self._parts[:] = [part.replace(text, "") for part in self._parts]
