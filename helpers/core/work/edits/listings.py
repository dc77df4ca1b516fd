"""What the editor has shown of a file."""

import posixpath
import re
from collections.abc import Sequence

from ...verdict import Call, Cause, Detail, Fault, Refusal
from .. import results, stock

Listing = Sequence[str]
"""A path, what was done to it, and its numbered lines as they were shown."""
MISSED = "missed"
"""Stands in a listing for a patch that failed because its old text did not match exactly once."""

_SHOWN = re.compile(
    r"(?P<path>.+?) (?:(?P<done>written|patched) (?:\d+ edits applied )?)?\d+ lines\b.*(?:\n.*)?\n>>>\n"
)


def in_result(result: str) -> Listing | None:
    """Returns what a result of the editor shows of a file, or None for any other result."""
    if path := results.missed_file(result):
        return path, MISSED, ""
    head = _SHOWN.match(result)
    return (head["path"], head["done"] or "read", result[head.end() :].rpartition("\n<<<")[0]) if head else None


def of_file(call: Call, listings: Sequence[Listing]) -> list[Listing]:
    """Returns the listings of the file that the call names."""
    return of_path(str(call.args.get("path")), listings)


def of_path(path: str, listings: Sequence[Listing]) -> list[Listing]:
    """Returns the listings of the file at the path, which may be relative."""
    return [each for each in listings if f"/{each[0]}".endswith(f"/{posixpath.normpath(path)}")]


def empty_old_text(call: Call, listings: Sequence[Listing]) -> Refusal | None:
    """Refuses a patch with an empty `old_text`, and shows how to read the file if the model has not yet."""
    is_patch = stock.editor_action(call.name, call.args) == "patch" and "new_text" in call.args
    if not is_patch or call.args.get("old_text") not in ("", None):
        return None
    is_unseen = all(done == MISSED for _, done, _ in of_file(call, listings))
    read = Call(call.name.partition(":")[0], {"action": "read", "path": call.args.get("path")})
    detail = Detail(Fault.EMPTY_OLD_TEXT, {"tool": call.name, "argument": "old_text"}, read if is_unseen else None)
    return Refusal(Cause.SUSPECT, call=call, detail=detail)
