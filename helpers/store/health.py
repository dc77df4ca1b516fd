"""What the plugin has seen of itself since its code was last loaded."""

import time
from collections import deque
from typing import Any

_hooks: dict[str, float] = {}
_errors: deque[dict[str, Any]] = deque(maxlen=20)


def saw(hook: str) -> None:
    _hooks[hook] = time.time()


def failed(place: str, message: str) -> None:
    _errors.appendleft({"time": time.time(), "place": place, "message": message[:300]})


def snapshot() -> dict[str, Any]:
    return {"hooks_seen": dict(_hooks), "errors": list(_errors)}
