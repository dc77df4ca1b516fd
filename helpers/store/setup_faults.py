"""The faults of each model's set-up, kept until they are mended."""

import json
import threading
from functools import cache
from typing import Any

from .. import paths
from . import health
from .masking import Mask, masked

FORMAT_VERSION = 1
_FILE = paths.STATS / "setup.json"
_lock = threading.Lock()


@cache
def known() -> dict[str, dict[str, Any]]:
    """Returns the known fault of each model, by the model's name."""
    try:
        return dict(json.loads(_FILE.read_text("utf-8"))["models"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def mask_again(mask: Mask) -> None:
    for model, fault in list(known().items()):
        if (new := masked(fault, mask)) != fault:
            keep(model, new)


def keep(model: str, fault: dict[str, Any] | None) -> None:
    """Stores a model's fault or, given None, forgets it as mended. It never raises."""
    with _lock:
        if fault:
            known()[model] = fault
        else:
            known().pop(model, None)
        try:
            _FILE.parent.mkdir(exist_ok=True)
            paths.write_whole(_FILE, json.dumps({"format_version": FORMAT_VERSION, "models": known()}, indent=2))
        except OSError as error:
            health.failed("setup", f"A fault of a model's set-up could not be saved: {error.strerror}")
