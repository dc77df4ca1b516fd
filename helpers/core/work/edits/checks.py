"""Check an edit against its file. The model is told the fact once, and the same call sent again runs."""

import posixpath
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from ...verdict import Call, Cause, Detail, Fault, Refusal
from .. import stock, suspects
from .changes import Change, lines_of
from .workspace import Workspace

MIN_TAIL_LINES, MIN_TAIL_SHARE = 2, 0.03
"""A write that only leaves out less than this at the end of a file is taken for an honest deletion."""
MAX_SEARCHED = 500
"""The most lines that are looked for anywhere in history. Each search takes as long as the history is."""
_LINE_NUMBER = re.compile(r"\A\d+[\s:]+")
_INCLUDE = re.compile(r"(?<!`)§§include\(([^)]+)\)")


def find_damage(call: Call, changes: Sequence[Change], workspace: Workspace) -> Refusal | None:
    """Refuses the call if a change may damage its file: first by what the file holds, then by how the text looks."""
    for change in changes:
        for check in (_past_the_end, _drops_lines, _breaks_syntax):
            if detail := check(change, workspace):
                return Refusal(Cause.RISKY_EDIT, call=call, detail=detail)
        fault = suspects.fault_of_text(change.added, is_parsed(change, workspace))
        # What the file held before is no damage.
        if fault and fault != suspects.fault_of_text(change.removed or (change.file.text if change.file else "")):
            detail = Detail(fault, {"tool": change.tool, "argument": change.argument})
            return Refusal(Cause.SUSPECT, call=call, detail=detail)
    return None


def is_parsed(change: Change, workspace: Workspace) -> bool:
    """Tells whether a parser has accepted the result, and would have noticed stray tags, escapes and line numbers.

    A shell and YAML take almost any line, and so does every parser if the whole text is one comment.
    """
    is_comment = change.added.lstrip().startswith(("#", "//")) and "\n" not in change.added.strip()
    is_lenient = is_comment or change.path.endswith((".sh", ".bash", ".yaml", ".yml"))
    return change.result is not None and not change.error and workspace.can_parse(change.path) and not is_lenient


def missing_include(call: Call, workspace: Workspace) -> Refusal | None:
    """Finds an `§§include(path)` of a file that does not exist, which the host would pass on as it stands."""
    for key, text in suspects.texts(call.args) if call.name not in stock.OWN_TOOLS else ():
        if "§§include" in text and any(map(workspace.lacks_include, _INCLUDE.findall(text))):
            return Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.MISSING_INCLUDE, {"argument": key}))
    return None


def _detail(fault: Fault, change: Change, shows_read: bool = False, **facts: object) -> Detail:
    """Puts the facts into the slots of the fault. With `shows_read`, the model is shown how to read the file."""
    values = {"argument": posixpath.basename(change.path), **{name: str(fact) for name, fact in facts.items()}}
    read = Call(stock.EDITORS[0], {"action": "read", "path": change.path, "line_to": facts.get("lines")})
    return Detail(fault, values, read if shows_read else None)


def _past_the_end(change: Change, workspace: Workspace) -> Detail | None:
    if not change.last_line or not change.file or not change.file.exists:
        return None
    lines = len(lines_of(change.file.text))
    return _detail(Fault.PAST_THE_END, change, lines=lines) if change.last_line > lines else None


def _drops_lines(change: Change, workspace: Workspace) -> Detail | None:
    # Text that a patch quotes is text that the model knows, and means to remove.
    if not change.file or change.result is None or change.removed is not None:
        return None
    old, new = _filled_lines(change.file.text), _filled_lines(change.result)
    kept = set(new)
    if not (dropped := [line for line in old if line not in kept]):
        return None
    lines = len(lines_of(change.file.text))
    if unseen := _count_unseen(dropped, "\n".join(workspace.texts_seen())):
        return _detail(Fault.DROPS_UNSEEN, change, shows_read=True, lines=lines, unseen=unseen)
    drops_most = 2 * len(dropped) > len(old) and 2 * len(change.result) < len(change.file.text)
    if drops_most or (not change.last_line and _ends_early(old, new)):
        return _detail(Fault.DROPS_MOST, change, lines=lines, left=len(lines_of(change.result)))
    return None


def _filled_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.removeprefix("\ufeff").split("\n"))))


def _count_unseen(lines: list[str], seen: str) -> int:
    """Counts the lines that the model has not seen whole. The editor shows only the start of a long line."""
    if len(lines) > MAX_SEARCHED:
        listed = {form for line in _filled_lines(seen) for form in (line, _LINE_NUMBER.sub("", line))}
        lines = [line for line in lines if line not in listed]
    return sum(line not in seen for line in lines[:MAX_SEARCHED]) + len(lines[MAX_SEARCHED:])


def _ends_early(old: list[str], new: list[str]) -> bool:
    """Tells whether the new text is shorter and lacks the whole end of the old one, as when a model stops too soon."""
    count, kept = max(MIN_TAIL_LINES, round(MIN_TAIL_SHARE * len(old))), set(new)
    if len(old) - len(new) < count:
        return False
    # A line such as a lone bracket stands all over a file, and says nothing about its end.
    times = Counter(old)
    own = [line for line in old if times[line] == 1][-count:]
    return bool(own) and kept.isdisjoint(own)


def _breaks_syntax(change: Change, workspace: Workspace) -> Detail | None:
    if not change.file:
        return None
    before, error = change.file.text, change.error
    if not change.file.exists and change.removed:
        # The file is not here, so the quoted text is all that there is to compare with.
        before = textwrap.dedent(change.removed)
        error = workspace.syntax_error(change.path, textwrap.dedent(change.added))
    if not error or workspace.syntax_error(change.path, before):
        return None
    return _detail(Fault.BREAKS_SYNTAX, change, message=error.message, line=error.line)
