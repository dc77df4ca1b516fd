"""A file that Agent Zero's editor patches. The editor moves a new file over it, which has only the old one's text."""

import contextlib
import os
import stat
import tempfile
from pathlib import Path
from typing import Any

from ..core.work.edits import line_ends


def is_other_encoding(path: str) -> bool:
    """Tells whether there is such a file, and it is not UTF-8."""
    try:
        if (file := Path(path).expanduser()).is_file():
            file.read_bytes().decode()
    except UnicodeDecodeError:
        return True
    except (OSError, ValueError, RuntimeError):
        pass
    return False


class PatchedFile:
    def __init__(self, patch: dict[str, Any]) -> None:
        """Notes how the file stands, and changes the editor's `patch` so that it touches only what it names."""
        self._file = Path(patch["path"]).resolve()
        self._status, self._before = self._file.stat(), _text(self._file)
        self._attributes: dict[str, bytes] = {}
        # Only Linux has these, and not on every file system. They include access lists and capabilities.
        with contextlib.suppress(OSError, AttributeError):
            self._attributes = {name: os.getxattr(self._file, name) for name in os.listxattr(self._file)}
        if Path(patch["path"]).is_symlink():
            patch["path"] = str(self._file)
        if patch["edits"]:
            self._fit_to_the_end(patch["edits"])

    def _fit_to_the_end(self, edits: list[dict[str, Any]]) -> None:
        """The editor joins added text to an open last line, and writes a range that runs past the end twice."""
        is_open = bool(self._before) and not self._before.endswith(("\r", "\n"))
        last = self._before.count("\n") + self._before.count("\r") - self._before.count("\r\n") + is_open
        for edit in edits:
            if edit["from"] <= last <= edit["to"]:
                edit["to"], is_open = last, False
            elif edit["from"] > last and is_open and edit["content"]:
                edit["content"], is_open = f"\n{edit['content']}", False

    def restore(self) -> None:
        """Gives the file its owner, mode, attributes and line ends back. A failure leaves the editor's text in it."""
        self._set_properties(self._file)
        patched = _text(self._file)
        if (text := line_ends.as_before(self._before, patched)) != patched:
            with tempfile.TemporaryDirectory(dir=self._file.parent) as folder:
                (copy := Path(folder, "patched")).write_bytes(text.encode(errors="surrogateescape"))
                self._set_properties(copy)
                copy.replace(self._file)

    def _set_properties(self, file: Path) -> None:
        # Only root may give a file away, and Windows has no owners of this kind. A change of owner clears mode bits.
        with contextlib.suppress(PermissionError, AttributeError):
            os.chown(file, self._status.st_uid, self._status.st_gid)
        file.chmod(stat.S_IMODE(self._status.st_mode))
        for name, value in self._attributes.items():
            with contextlib.suppress(OSError):
                os.setxattr(file, name, value)


def _text(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape")
