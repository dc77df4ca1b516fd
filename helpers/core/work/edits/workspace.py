"""What the checks need to know about files. The core has no I/O, so a host supplies it by overriding these methods."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..action import Action

_SECRET = re.compile(r"§§secret\([^()]*\)")


@dataclass(frozen=True)
class File:
    text: str
    exists: bool = True
    unread_bytes: int = 0
    """The size of a file whose text we do not have, because it is binary or very large."""


@dataclass(frozen=True)
class ParseError:
    message: str
    line: int
    is_certain: bool = True
    """It is not if the parser may be the wrong one for this file, as it is for a template or for JSX."""


class Workspace:
    """Knows nothing, as on the command line. Every call then runs without a look at its file."""

    def is_here(self, action: Action) -> bool:
        """Tells whether the call works on the files of this machine."""
        return not action.tool.endswith("_remote") and action.call.args.get("destination") in (None, "", "local")

    def read(self, path: str) -> File | None:
        """Returns None if nothing can be known of the file."""
        return None

    def version(self, path: str) -> str | None:
        """Returns a mark that changes whenever the file is written. None if the file is not here."""
        return None

    def can_parse(self, path: str) -> bool:
        return False

    def parse(self, path: str, text: str) -> ParseError | None:
        """Returns the first error that the parser for this kind of file finds. The text is never run."""
        return None

    def syntax_error(self, path: str, text: str) -> ParseError | None:
        """Parses the text as the host would write it. An empty file, or one that has no parser, has no error."""
        if not text.strip() or not self.can_parse(path):
            return None
        error = self.parse(path, _SECRET.sub("1", text))
        # The host fills in each secret, which may stand for a number or for a name.
        if error and _SECRET.search(text) and not self.parse(path, _SECRET.sub("a", text)):
            return None
        return error

    def apply_patch(self, text: str, patch_text: str) -> str | None:
        """Applies a context patch as the editor would. Returns None if the editor would reject it."""
        return None

    def with_includes(self, text: str) -> str | None:
        """Replaces each `§§include(path)` whose file can be read with that file. None if no file is known."""
        return None

    def is_own_draft(self, path: str) -> bool:
        """Tells whether the model has created this file itself, in this chat."""
        return False

    def files_just_read(self) -> list[str]:
        """Returns the paths of the files that the editor has shown in the latest calls."""
        return []

    def start_folder(self, action: Action) -> str:
        """Returns the folder in which a command would start, or "" if that is not known."""
        return ""

    def paths_written(self, action: Action) -> list[str]:
        """Returns the full path for each of a command's writes, or "" where that is not known."""
        folder = "" if all(each.path_from("") for each in action.writes) else self.start_folder(action)
        return [each.path_from(folder) for each in action.writes]

    def folders(self) -> tuple[str, str] | None:
        """Returns the folder in which the editor looks for a relative path, and the terminal's. None if not known."""
        return None

    def texts_seen(self) -> Iterable[str]:
        """Lists all that the model has read or written in this chat, the latest first."""
        return ()
