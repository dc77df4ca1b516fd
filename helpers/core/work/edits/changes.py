"""Work out what a call would leave in each file that it edits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..action import Action
from ..shell import Write
from .workspace import File, ParseError, Workspace

MAX_PARSED = 20
"""The most files of one call that are parsed. Some parsers are programs, which take time to start."""


@dataclass(frozen=True)
class Change:
    """What one call would do to one file."""

    tool: str
    argument: str
    path: str
    added: str
    """The new text that the call holds."""
    removed: str | None
    """The old text that the call quotes. None if it replaces text without quoting it, as a write does."""
    file: File | None = None
    """The file as it is now. None if it cannot be read here."""
    result: str | None = None
    """What the file would hold. None if that cannot be worked out, or the editor would reject the call."""
    last_line: int = 0
    """The last line that a line edit needs the file to have."""
    error: ParseError | None = None
    """What the parser for this kind of file finds wrong with the result."""
    is_exact: bool = True
    """It is not if the shell has yet to fill variables into the result."""

    @property
    def overwrites(self) -> bool:
        return self.removed is None and self.argument != "edits"


def of_action(action: Action, workspace: Workspace) -> Iterator[Change]:
    """Yields a change for each file that the call edits, or that a call inside it does."""
    for number, change in enumerate(_unparsed(action, workspace)):
        is_parsed = number < MAX_PARSED and change.is_exact
        yield replace(change, error=workspace.syntax_error(change.path, change.result or "")) if is_parsed else change


def quoted(action: Action) -> tuple[str, str]:
    """Returns the text that a patch quotes from its file, and the text that it puts in that place."""
    args = action.call.args
    if isinstance(patch := args.get("patch_text"), str) and patch:
        return _marked_lines(patch, (" ", "-")), _marked_lines(patch, (" ", "+"))
    if args.get("old_text"):
        return str(args["old_text"]), str(args.get("new_text") or "")
    return "", "".join(new for _, _, new in _line_edits(args.get("edits")))


def missed_text(action: Action, error: str) -> str:
    """Returns the old text that the editor could not find. Of several hunks, its error quotes the start of one."""
    hunks = re.split(r"(?m)^@@.*", str(action.call.args.get("patch_text") or ""))
    olds = filter(None, (_marked_lines(hunk, (" ", "-")) for hunk in hunks))
    start = error.partition("\n")[2].strip()
    return next((old for old in olds if old.strip().startswith(start)), quoted(action)[0])


def _unparsed(action: Action, workspace: Workspace) -> Iterator[Change]:
    for each in action.parts:
        if each.path or any(write.body is not None for write in each.writes):
            files = workspace if workspace.is_here(each) else Workspace()
            yield from _by_editor(each, files) if each.path else _by_terminal(each, files)


def _by_editor(action: Action, workspace: Workspace) -> Iterator[Change]:
    tool, args, path, file = action.call.name, action.call.args, action.path, workspace.read(action.path)
    text = file.text if file and file.exists and not file.unread_bytes else None
    if action.verb == "write":
        # The editor empties the file if it is given no text.
        content = action.writes[0].body or ""
        yield Change(tool, "content", path, content, None, file, content if file else None)
    elif args.get("old_text"):
        old, new = quoted(action)
        result = text.replace(old, new) if text is not None and text.count(old) == 1 else None
        yield Change(tool, "new_text", path, new, old, file, result)
    elif isinstance(patch := args.get("patch_text"), str):
        added, removed = (_marked_lines(patch, (mark,)) for mark in "+-")
        result = workspace.apply_patch(text, patch) if text is not None else None
        yield Change(tool, "patch_text", path, added, removed, file, result)
    elif edits := _line_edits(args.get("edits")):
        added, last = "".join(new for _, _, new in edits), max(end for _, end, _ in edits)
        result = _with_line_edits(text, edits) if text is not None else None
        yield Change(tool, "edits", path, added, None, file, result, last)


def _by_terminal(action: Action, workspace: Workspace) -> Iterator[Change]:
    """Yields one change for each file that gets a here-document. A command may write a file and then add to it."""
    by_path: dict[str, list[Write]] = {}
    for write, path in zip(action.writes, workspace.paths_written(action), strict=True):
        by_path.setdefault(path or write.path, []).append(write)
    for path, writes in by_path.items():
        if all(write.body is None for write in writes):
            continue
        last_overwrite = max((place for place, write in enumerate(writes) if not write.appends), default=0)
        lasting = writes[last_overwrite:]
        file = workspace.read(path) if path.startswith(("/", "~/")) else None
        added, only_appends = "".join(write.body or "" for write in lasting), lasting[0].appends
        change = Change(action.call.name, "code", path, added, "" if only_appends else None, file)
        # Another program's output may be anything, even the old file.
        is_known = all(each.is_understood for each in action.commands if each.body is not None)
        if file and is_known and all(write.body is not None for write in lasting) and not file.unread_bytes:
            result = file.text + added if only_appends else added
            change = replace(change, result=result, is_exact=all(write.is_literal for write in lasting))
        yield change


def _marked_lines(patch: str, marks: tuple[str, ...]) -> str:
    return "".join(f"{line[1:]}\n" for line in patch.split("\n") if line.startswith(marks))


def _line_edits(edits: Any) -> list[tuple[int, int, str]]:
    """Reads each edit as the editor does, into a slice of the lines and its new text. Empty if one is malformed."""
    try:
        found = [(int(each["from"]) - 1, int(each.get("to", -1)), each.get("content") or "") for each in edits]
        return sorted(
            ((start, max(start, end), new.removesuffix("\n") + "\n" if new else "") for start, end, new in found),
            key=lambda edit: edit[:2],
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return []


def _with_line_edits(text: str, edits: list[tuple[int, int, str]]) -> str | None:
    """Applies the sorted edits. Returns None if they overlap or begin before line 1, which the editor rejects."""
    lines, pieces, done = lines_of(text and text.removesuffix("\n") + "\n"), [], 0
    for start, end, new in edits:
        if start < done:
            return None
        pieces += [*lines[done:start], new]
        done = end
    return "".join([*pieces, *lines[done:]])


def lines_of(text: str) -> list[str]:
    """Splits at line feeds only, as the editor does, and keeps them."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])
