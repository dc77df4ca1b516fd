"""What a route or a slash command is sent."""

from typing import Any
from urllib.parse import quote

from .. import paths


def text_of(body: Any, key: str) -> str:
    """Returns a field of a request's body as text, or "". The body may be any JSON value that a client sent."""
    return str(body.get(key) or "") if isinstance(body, dict) else ""


class SlashCommand:
    def __init__(self, payload: dict[str, Any]) -> None:
        self.chat_id = text_of(payload.get("context"), "context_id")
        self.arguments = text_of(payload["invocation"], "raw_arguments")

    @staticmethod
    def toast(title: str, text: str) -> dict[str, Any]:
        """Returns the result that shows the text in a toast. Nothing goes to the model."""
        return {"text": "", "effects": [{"type": "show_markdown", "title": title, "content": text}]}

    @staticmethod
    def dialog(text: str) -> dict[str, Any]:
        """Returns the result that shows the text in a dialog.

        The effect takes only a path, so the text goes after the #, which a browser does not send.
        """
        path = f"/plugins/{paths.NAME}/webui/command.html#{quote(text, safe='')}"
        return {"text": "", "effects": [{"type": "open_modal", "path": path}]}
