"""The files of this machine, for the check of an edit. This needs no host, so the benchmarks use it too."""

from pathlib import Path

from ..core.verdict import fingerprint
from ..core.work.edits.workspace import File, ParseError, Workspace
from . import file_syntax

MAX_BYTES = 2 * 1024 * 1024
MAX_PARSED = 256 * 1024
"""A longer text takes the parsers more than a tenth of a second."""


class LocalFiles(Workspace):
    def read(self, path: str) -> File | None:
        try:
            file = Path(path).expanduser()
            if not file.exists():
                return File("", exists=False)
            if not file.is_file():
                return None
            if (size := file.stat().st_size) > MAX_BYTES:
                return File("", unread_bytes=size)
            # The editor reads a file just so, which turns Windows line ends into line feeds.
            # A file under /proc claims to be empty, and reading it may never end.
            text = file.read_text("utf-8", "replace") if size else ""
        except (OSError, ValueError, RuntimeError):
            return None
        return File("", unread_bytes=size) if "\0" in text else File(text)

    def version(self, path: str) -> str | None:
        try:
            status = Path(path).expanduser().stat()
        except (OSError, ValueError, RuntimeError):
            return None
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"

    def digest(self, path: str) -> str | None:
        """Returns a hash of the file's content, or its version if it is no text. None if the file is not here."""
        file = LocalFiles.read(self, path)
        return fingerprint(file.text) if file and file.exists and not file.unread_bytes else self.version(path)

    def can_parse(self, path: str) -> bool:
        return file_syntax.can_parse(path)

    def parse(self, path: str, text: str) -> ParseError | None:
        return file_syntax.parse(path, text) if len(text) <= MAX_PARSED else None
