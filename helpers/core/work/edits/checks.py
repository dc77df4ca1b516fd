"""The check of an edit: what would it do to its file?"""

import posixpath
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...verdict import Call, Cause, Detail, Fault, Refusal, encodable
from .. import stock, suspects
from ..action import Action, is_same_file
from . import changes, includes, line_numbers, listings, wrong_paths
from .changes import Change, lines_of
from .listings import Listing
from .workspace import Workspace

MIN_TAIL_LINES, MIN_TAIL_SHARE = 2, 0.03
"""A write that only leaves out less than this at the end of a file is taken for an honest deletion."""
MAX_SEARCHED = 500
"""The most lines that are looked for anywhere in history. Each search takes as long as the history is."""
_LINE_NUMBER = re.compile(r"\A\d+[\s:]+")
_SAME_START = 40
"""A write begins as a cut-off one did if so many characters agree, white space aside."""

CutWrite = Sequence[str]
"""The path of a write that was cut off, or "" if that had not come yet, and the start of its text."""


def find_half_character(call: Call) -> Refusal | None:
    """Refuses half of a surrogate pair for good. The editor empties the file before it fails to encode the text."""
    for action, key, text in suspects.texts_in(call):
        if (action.path or action.code) and not text.isascii() and encodable(text) != text:
            return Refusal(Cause.BAD_ARGUMENT, call=call, detail=Detail(Fault.HALF_CHARACTER, {"argument": key}))
    return None


def find_damage(
    call: Call, workspace: Workspace, shown: Sequence[Listing], cut: Sequence[CutWrite]
) -> Iterator[Refusal]:
    """Yields a question for each way in which the call may damage a file."""
    yield from includes.find_missing(call, workspace)
    yield from filter(None, [listings.empty_old_text(call, shown)])
    action = Action(replace(call, args=includes.expanded(call, workspace)))
    for change in changes.of_action(action, workspace):
        is_sound = is_parsed(change, workspace)
        # Line numbers make every line of a file look new, so they come first, as the likely cause of the rest.
        text, is_write = f"{change.added}\n{change.removed or ''}", change.argument == "content"
        if not is_sound and line_numbers.seem_copied(text, listings.of_path(change.path, shown), is_write):
            yield Refusal(Cause.SUSPECT, call=call, detail=line_numbers.question(call, change))
        found = (
            *wrong_paths.find(change, workspace, shown),
            _past_the_end(change),
            _only_the_rest(change, cut),
            *_drops(change, workspace),
        )
        for detail in filter(None, (*found, _breaks_syntax(change, workspace))):
            yield Refusal(Cause.RISKY_EDIT, call=call, detail=detail)
        faults = list(suspects.faults_of_text(change.added, is_sound))
        # What the file held before is no damage.
        before = (
            set(suspects.faults_of_text(change.removed or (change.file.text if change.file else ""))) if faults else ()
        )
        for fault in (each for each in faults if each not in before):
            detail = Detail(fault, {"tool": change.tool, "argument": change.argument}, path=change.path)
            yield Refusal(Cause.SUSPECT, call=call, detail=detail)


def is_parsed(change: Change, workspace: Workspace) -> bool:
    """Tells whether a parser has accepted the result, and would have noticed stray tags, escapes and line numbers.

    A shell and YAML take almost any line, and so does every parser if the whole text is one comment.
    """
    is_comment = change.added.lstrip().startswith(("#", "//")) and "\n" not in change.added.strip()
    is_lenient = is_comment or change.path.endswith((".sh", ".bash", ".yaml", ".yml"))
    return (
        change.result is not None
        and change.is_exact
        and not change.error
        and workspace.can_parse(change.path)
        and not is_lenient
    )


def _detail(fault: Fault, change: Change, shows_read: bool = False, **facts: object) -> Detail:
    """Puts the facts into the slots of the fault. With `shows_read`, the model is shown how to read the file."""
    values = {"argument": posixpath.basename(change.path), **{name: str(fact) for name, fact in facts.items()}}
    read = Call(stock.EDITORS[0], {"action": "read", "path": change.path, "line_to": facts.get("lines")})
    return Detail(fault, values, read if shows_read else None, path=change.path)


def _past_the_end(change: Change) -> Detail | None:
    if not change.last_line or not change.file or change.result is None:
        return None
    lines = len(lines_of(change.file.text))
    return _detail(Fault.PAST_THE_END, change, lines=lines) if change.last_line > lines else None


def _only_the_rest(change: Change, cut: Sequence[CutWrite]) -> Detail | None:
    """Finds a write that does not begin as the cut-off write of the same file did."""
    begins_file = change.overwrites or (change.argument == "code" and change.file and not change.file.exists)
    start = "".join(change.added[: 100 * _SAME_START].split())[:_SAME_START]
    for path, text in cut if begins_file else ():
        begun = "".join(text.split())[:_SAME_START]
        if (
            (not path or is_same_file(path, change.path))
            and not start.startswith(begun)
            and not begun.startswith(start)
        ):
            return _detail(Fault.ONLY_THE_REST, change)
    return None


def _drops(change: Change, workspace: Workspace) -> Iterator[Detail]:
    if change.file and change.file.unread_bytes and change.overwrites:
        yield _detail(Fault.REPLACES_UNREAD, change, size=f"{change.file.unread_bytes:,}")
    # Text that a patch quotes is text that the model knows, and means to remove.
    if not change.file or change.result is None or change.removed is not None:
        return
    old, new = _filled_lines(change.file.text), _filled_lines(change.result)
    kept = set(new)
    if not (dropped := [line for line in old if line not in kept]):
        return
    lines = len(lines_of(change.file.text))
    if unseen := _count_unseen(dropped, "\n".join(workspace.texts_seen())):
        yield _detail(Fault.DROPS_UNSEEN, change, shows_read=True, lines=lines, unseen=unseen)
    drops_most = 2 * len(dropped) > len(old) and 2 * len(change.result) < len(change.file.text)
    if (drops_most or (not change.last_line and _ends_early(old, new))) and not workspace.is_own_draft(change.path):
        yield _detail(Fault.DROPS_MOST, change, lines=lines, left=len(lines_of(change.result)))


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
    if not change.file or change.file.unread_bytes:
        return None
    before, error = change.file.text, change.error
    if not change.file.exists and change.removed:
        # The file is not here, so the quoted text is all that there is to compare with.
        before = textwrap.dedent(change.removed)
        error = workspace.syntax_error(change.path, textwrap.dedent(change.added))
    if not error or not error.is_certain or workspace.syntax_error(change.path, before):
        return None
    return _detail(Fault.BREAKS_SYNTAX, change, message=error.message, line=error.line)
