"""One JSON file for each loop that the degeneracy guard met."""

import contextlib
import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .. import paths
from ..core.loops.periodic_text import Loop
from ..core.verdict import dump_json
from . import health
from .masking import Mask, masked

FORMAT_VERSION = 1
FOLDER = paths.STATS / "incidents"


def save(
    tool: str, place: str, loop: Loop, text: str, result: str, keep: int, mask: Mask, folder: Path = FOLDER
) -> None:
    """Writes an incident's file, and deletes all but the newest `keep`.

    It never raises, since a full disk must not change what happens to the call.
    """
    incident = {
        "format_version": FORMAT_VERSION,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "tool": tool,
        "place": place,
        "criterion": loop.criterion,
        "measurements": loop.measurements(),
        "result": result,
        "tail": text,
    }
    try:
        if keep:
            folder.parent.mkdir(exist_ok=True)
            folder.mkdir(exist_ok=True)
            paths.write_whole(
                folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json",
                dump_json(masked(incident, mask, is_new=True), 2),
            )
        for old in files(folder)[keep:]:
            old.unlink(missing_ok=True)
    except OSError as error:
        health.failed("incidents", f"An incident could not be saved: {error.strerror}")


def files(folder: Path = FOLDER) -> list[Path]:
    """Returns the incidents' files, newest first."""
    return sorted(folder.glob("[0-9]*.json"), reverse=True)


def newest(folder: Path = FOLDER) -> dict[str, Any] | None:
    for file in files(folder):
        try:
            return dict(json.loads(file.read_text("utf-8")))
        except (OSError, ValueError, TypeError):
            continue
    return None


def mask_again(mask: Mask, folder: Path = FOLDER) -> None:
    for file in files(folder):
        with contextlib.suppress(FileNotFoundError, ValueError, AttributeError, TypeError):
            old = json.loads(file.read_text("utf-8"))
            if (new := masked(old, mask)) != old:
                paths.write_whole(file, dump_json(new, 2))


def clear(folder: Path = FOLDER) -> int:
    found = files(folder)
    for file in found:
        file.unlink(missing_ok=True)
    return len(found)
