"""What a route or a slash command is sent."""

from typing import Any
from urllib.parse import quote

from .. import paths


def text_of(body: Any, key: str) -> str:
    """The body is any JSON value that a client chose to send."""
    return str(body.get(key) or "") if isinstance(body, dict) else ""


class SlashCommand:
    def __init__(self, payload: dict[str, Any]) -> None:
        self.chat_id = text_of(payload.get("context"), "context_id")
        self.arguments = text_of(payload["invocation"], "raw_arguments")

    @staticmethod
    def toast(title: str, text: str) -> dict[str, Any]:
        """The command's result. Nothing goes to the model."""
        return {"text": "", "effects": [{"type": "show_markdown", "title": title, "content": text}]}

    @staticmethod
    def dialog(text: str) -> dict[str, Any]:
        """The effect takes only a path. A browser does not send what follows the #."""
        path = f"/plugins/{paths.NAME}/webui/command.html#{quote(text, safe='')}"
        return {"text": "", "effects": [{"type": "open_modal", "path": path}]}
