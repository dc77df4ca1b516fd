"""What the plugin has seen of itself since its code was last loaded."""

import time
from collections import deque
from typing import Any

_hooks: dict[str, float] = {}
_errors: deque[dict[str, Any]] = deque(maxlen=20)
_problems: deque[str] = deque(maxlen=20)


def saw(hook: str) -> None:
    _hooks[hook] = time.time()


def failed(place: str, message: str) -> None:
    _errors.appendleft({"time": time.time(), "place": place, "message": message[:300]})


def bad_setting(problem: str) -> None:
    """For files of other scopes than the global one, which the health route cannot resolve itself."""
    if problem not in _problems:
        _problems.append(problem)


def forget_settings() -> None:
    _problems.clear()


def snapshot() -> dict[str, Any]:
    return {"hooks_seen": dict(_hooks), "errors": list(_errors), "bad_settings": list(_problems)}
