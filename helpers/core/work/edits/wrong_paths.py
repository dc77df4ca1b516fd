"""Find an edit that would go to another file than the one that the model seems to mean."""

import difflib
import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence

from ...verdict import Detail, Fault
from .. import stock
from . import listings
from .changes import Change
from .listings import Listing
from .workspace import Workspace

_MAX_LETTERS_OFF = 2


def find(change: Change, workspace: Workspace, shown: Sequence[Listing]) -> Iterator[Detail]:
    if change.file is None:
        return
    if change.tool.partition(":")[0] in stock.EDITORS and not change.path.startswith(("/", "~")):
        yield from _in_other_folder(change, workspace, shown)
    if change.overwrites and not change.file.exists:
        yield from itertools.islice(_slips_in_name(change, workspace), 1)


def _in_other_folder(change: Change, workspace: Workspace, shown: Sequence[Listing]) -> Iterator[Detail]:
    folders = workspace.folders()
    if not folders or any(done in ("written", "patched") for _, done, _ in listings.of_path(change.path, shown)):
        return
    editors, terminals = (posixpath.normpath(posixpath.join(folder, change.path)) for folder in folders)
    is_only_editors = workspace.version(editors) is not None and workspace.version(terminals) is None
    if editors != terminals and not is_only_editors:
        values = {"argument": posixpath.basename(change.path), "editors": editors, "terminals": terminals}
        yield Detail(Fault.RELATIVE_PATH, values, path=change.path)


def _slips_in_name(change: Change, workspace: Workspace) -> Iterator[Detail]:
    """Yields a question for each file that was just read, and of which the new one would be a misspelt copy."""
    folder, name = posixpath.split(change.path)
    for path in workspace.files_just_read():
        its_folder, its_name = posixpath.split(path)
        file = workspace.read(path) if its_folder == folder and _is_slip(name, its_name) else None
        if file and _resembles(change.added, file.text):
            yield Detail(Fault.SIMILAR_NAME, {"argument": name, "other": its_name}, path=change.path)


def _is_slip(name: str, other: str) -> bool:
    """Names that differ only in a number, such as `day1.py` and `day2.py`, are a series."""
    same = sum(block.size for block in difflib.SequenceMatcher(None, name.lower(), other.lower()).get_matching_blocks())
    is_series = re.sub(r"\d", "", name) == re.sub(r"\d", "", other)
    return not is_series and len(name) + len(other) - 2 * same <= _MAX_LETTERS_OFF


def _resembles(text: str, other: str) -> bool:
    one, two = (set(filter(None, map(str.strip, each.split("\n")))) for each in (text, other))
    return 2 * len(one & two) >= max(len(one), 1)
