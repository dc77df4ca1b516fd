"""The body of a request to one of our routes: any JSON value that a client chose to send."""

from typing import Any


def text_of(body: Any, key: str) -> str:
    return str(body.get(key) or "") if isinstance(body, dict) else ""
