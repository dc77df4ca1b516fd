"""Work out what a call would leave in each file that it edits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...verdict import Call
from .. import stock, suspects
from . import here_documents
from .workspace import File, ParseError, Workspace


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


def of_call(call: Call, workspace: Workspace) -> Iterator[Change]:
    """Yields a change for each file that the call edits, or that a call inside it does."""
    for change in _unparsed(call, workspace):
        yield replace(change, error=workspace.syntax_error(change.path, change.result or ""))


def _unparsed(call: Call, workspace: Workspace) -> Iterator[Change]:
    for tool, args in suspects.single_calls(call):
        is_local = not tool.partition(":")[0].endswith("_remote") and args.get("destination") in (None, "", "local")
        if stock.editor_action(tool, args) in ("write", "patch") and isinstance(path := args.get("path"), str):
            yield from _by_editor(tool, args, workspace.read(path, by_terminal=False) if is_local else None, workspace)
        elif tool in stock.TERMINALS and args.get("runtime") == "terminal" and "<<" in str(args.get("code")):
            yield from _by_terminal(tool, args["code"], workspace if is_local else Workspace())


def _by_editor(tool: str, args: dict[str, Any], file: File | None, workspace: Workspace) -> Iterator[Change]:
    path, text = args["path"], file.text if file and file.exists else None
    if (content := stock.written_file(tool, args)) is not None:
        yield Change(tool, "content", path, content, None, file, content if file else None)
    elif args.get("old_text"):
        old, new = str(args["old_text"]), str(args.get("new_text") or "")
        result = text.replace(old, new) if text is not None and text.count(old) == 1 else None
        yield Change(tool, "new_text", path, new, old, file, result)
    elif isinstance(patch := args.get("patch_text"), str):
        added, removed = (_marked_lines(patch, mark) for mark in "+-")
        result = workspace.apply_patch(text, patch) if text is not None else None
        yield Change(tool, "patch_text", path, added, removed, file, result)
    elif edits := _line_edits(args.get("edits")):
        added, last = "".join(new for _, _, new in edits), max(end for _, end, _ in edits)
        result = _with_line_edits(text, edits) if text is not None else None
        yield Change(tool, "edits", path, added, None, file, result, last)


def _by_terminal(tool: str, command: str, workspace: Workspace) -> Iterator[Change]:
    """Yields one change for each file, since a command may write a file and then add to it."""
    by_path: dict[str, list[here_documents.Write]] = {}
    for write in here_documents.writes(command):
        by_path.setdefault(write.path, []).append(write)
    for path, writes in by_path.items():
        if all(write.body is None for write in writes):
            continue
        last_overwrite = max((place for place, write in enumerate(writes) if not write.appends), default=0)
        lasting = writes[last_overwrite:]
        file = workspace.read(path, by_terminal=True) if lasting[0].is_located else None
        added, only_appends = "".join(write.body or "" for write in lasting), lasting[0].appends
        change = Change(tool, "code", path, added, "" if only_appends else None, file)
        if file and all(write.is_literal for write in lasting):
            change = replace(change, result=file.text + added if only_appends else added)
        yield change


def _marked_lines(patch: str, mark: str) -> str:
    return "".join(f"{line[1:]}\n" for line in patch.split("\n") if line.startswith(mark))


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
    lines, pieces, done = lines_of(text), [], 0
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
