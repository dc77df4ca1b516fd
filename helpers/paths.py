"""Where the plugin's own files are, and how text files are read and written."""

import json
import os
import threading
from pathlib import Path

NAME = "misformat_guard"
ROOT = Path(__file__).absolute().parent.parent
STATS = ROOT / "stats"
VENDOR = ROOT / "vendor"
# The host takes no folder whose name starts with a dot for a plugin.
SET_ASIDE = ROOT.with_name(f".{NAME}.old")
"""The earlier release's folder, while it waits for an install to take over the user's files."""
STAGED = ROOT.with_name(f".{NAME}.new")
"""The next release, while an upgrade prepares it."""
PREVIOUS = ROOT.with_name(f".{NAME}.previous")
"""The earlier release's code, once an upgrade is done."""


def decode(data: bytes) -> str:
    """Decodes text as editors and shells save it. Raises ValueError for anything but UTF-8, -16 or -32."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8; save the file as UTF-8 or UTF-16") from None


def write_whole(path: Path, text: str) -> None:
    """Writes a file atomically: a kill during the write leaves the old file or the new one, never half of either."""
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        draft.write_text(text, "utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
