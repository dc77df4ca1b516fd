"""What the editor has shown of a file, and edits that are made without having seen it."""

import posixpath
import re
from collections.abc import Sequence

from ..verdict import Call, Cause, Detail, Fault, Refusal
from . import stock

Listing = Sequence[str]
"""A path, what was done to it, and its numbered lines as they were shown."""
MISSED = "missed"
"""Stands in a listing for a patch that failed because its `old_text` did not match exactly once."""

_SHOWN = re.compile(
    r"(?P<path>.+?) (?:(?P<done>written|patched) (?:\d+ edits applied )?)?\d+ lines\b.*(?:\n.*)?\n>>>\n"
)
_MISSED = re.compile(r"error patching (?P<path>.+): old_text (?:not found|matched)")


def in_result(result: str) -> Listing | None:
    """Returns what a result of the editor shows of a file, or None for any other result."""
    if missed := _MISSED.match(result):
        return missed["path"], MISSED, ""
    head = _SHOWN.match(result)
    return (head["path"], head["done"] or "read", result[head.end() :].rpartition("\n<<<")[0]) if head else None


def of_file(call: Call, listings: Sequence[Listing]) -> list[Listing]:
    """Returns the listings of the file that the call names."""
    path = posixpath.normpath(str(call.args.get("path")))
    return [each for each in listings if f"/{each[0]}".endswith(f"/{path}")]


def blind_edit(call: Call, listings: Sequence[Listing], answers: Refusal | None) -> Refusal | None:
    """Refuses a patch with an empty `old_text`, and a write over an unread file that the model failed to patch.

    A weak model that fails to patch a file which it has not read goes on to overwrite it. `answers` is the refusal of
    the reply before this one.
    """
    action, known = stock.editor_action(call.name, call.args), of_file(call, listings)
    is_unseen = all(done == MISSED for _, done, _ in known)
    held = answers.call if answers and answers.detail and answers.detail.fault == Fault.EMPTY_OLD_TEXT else None
    if action == "patch" and "new_text" in call.args and call.args.get("old_text") in ("", None):
        fault = Fault.EMPTY_OLD_TEXT
    elif action == "write" and is_unseen and (known or (held and held.args.get("path") == call.args.get("path"))):
        fault = Fault.UNREAD
    else:
        return None
    read = Call(call.name.partition(":")[0], {"action": "read", "path": call.args.get("path")})
    detail = Detail(fault, {"tool": call.name, "argument": "old_text"}, read if is_unseen else None)
    return Refusal(Cause.SUSPECT, call=call, detail=detail)
