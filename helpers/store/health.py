"""What the plugin has seen of itself since its code was last loaded."""

import time
from collections import deque
from typing import Any

_hooks: dict[str, float] = {}
_errors: deque[dict[str, Any]] = deque(maxlen=20)
_aside: dict[str, dict[str, Any]] = {}
_told: set[str] = set()
_terminal: dict[str, Any] = {"is_known": None, "why": ""}


def saw(hook: str) -> None:
    _hooks[hook] = time.time()
    _aside.pop(hook, None)


def step_aside(lacking: str, settings: dict[str, Any]) -> bool:
    """Notes what the host lacks and the settings that apply while it does. Tells whether that is news."""
    _aside[lacking], is_news = settings, lacking not in _told
    _told.add(lacking)
    return is_news


def has_stepped_aside(lacking: str) -> bool:
    return lacking in _aside


def forced_settings() -> dict[str, Any]:
    return {key: value for settings in list(_aside.values()) for key, value in settings.items()}


def failed(place: str, message: str) -> None:
    _errors.appendleft({"time": time.time(), "place": place, "message": message[:300]})


def note_terminal(unknown_because: str) -> None:
    """Notes why the state of the terminal that was last used is not known, or "" if it is."""
    _terminal.update(is_known=not unknown_because, why=unknown_because)


def snapshot() -> dict[str, Any]:
    return {"hooks_seen": dict(_hooks), "errors": list(_errors), "terminal": dict(_terminal)}
