"""Check an edit against its file. The model is told the fact once, and the same call sent again runs."""

import posixpath
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from ..calls import stock, suspects
from ..verdict import Call, Cause, Detail, Fault, Refusal
from .changes import Change, lines_of
from .workspace import ParseError, Workspace

MIN_TAIL_LINES, MIN_TAIL_SHARE = 2, 0.03
"""A write that only leaves out less than this at the end of a file is taken for an honest deletion."""
_COMPARED = 200
"""The editor crops long lines, so only their start is looked for."""
_PLACEHOLDER = re.compile(r"§§secret\([^()]*\)")
_INCLUDE = re.compile(r"(?<!`)§§include\(([^)]+)\)")


def find_damage(call: Call, changes: Sequence[Change], workspace: Workspace) -> Refusal | None:
    """Goes first by what the file holds, and only then by how the new text looks."""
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
    """Tells whether a parser would notice stray tags, doubled escapes and line numbers in the result.

    A shell and YAML take almost any line, and so does every parser if the whole text is one comment.
    """
    is_comment = change.added.lstrip().startswith(("#", "//")) and "\n" not in change.added.strip()
    is_lenient = is_comment or change.path.endswith((".sh", ".bash", ".yaml", ".yml"))
    return change.result is not None and workspace.can_parse(change.path) and not is_lenient


def missing_include(call: Call, workspace: Workspace) -> Refusal | None:
    """Finds an `§§include(path)` of a file that does not exist, which the host would pass on as it stands."""
    for key, text in suspects.texts(call.args) if call.name not in stock.OWN_TOOLS else ():
        if "§§include" in text and any(map(workspace.lacks_include, _INCLUDE.findall(text))):
            return Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.MISSING_INCLUDE, {"argument": key}))
    return None


def _detail(fault: Fault, change: Change, shows_read: bool = False, **facts: object) -> Detail:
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
    lines, texts = len(lines_of(change.file.text)), workspace.texts_seen()
    if not all(_was_seen(line, texts) for line in dropped):
        unseen = sum(not _was_seen(line, texts) for line in dropped)
        return _detail(Fault.DROPS_UNSEEN, change, shows_read=True, lines=lines, unseen=unseen)
    drops_most = 2 * len(dropped) > len(old) and 2 * len(change.result) < len(change.file.text)
    if drops_most or (not change.last_line and _ends_early(old, new)):
        return _detail(Fault.DROPS_MOST, change, lines=lines, left=len(lines_of(change.result)))
    return None


def _filled_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def _was_seen(line: str, texts: Sequence[str]) -> bool:
    return any(line[:_COMPARED] in text for text in texts)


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
    if not change.file or not workspace.can_parse(change.path):
        return None
    before, after = change.file.text, change.result
    if not change.file.exists and change.removed:
        # The file is not here, so the quoted text is all that there is to compare with.
        before, after = textwrap.dedent(change.removed), textwrap.dedent(change.added)
    if after is None or not (error := _parse(change.path, after, workspace)) or _parse(change.path, before, workspace):
        return None
    return _detail(Fault.BREAKS_SYNTAX, change, message=error.message, line=error.line)


def _parse(path: str, text: str, workspace: Workspace) -> ParseError | None:
    """Takes an empty file for a sound one, and puts a value where the host would put a secret."""
    return workspace.parse(path, _PLACEHOLDER.sub("1", text)) if text.strip() else None
