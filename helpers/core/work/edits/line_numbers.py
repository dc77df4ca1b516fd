"""Deals with line numbers in edits. The editor shows a number before each line, and weak models copy them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...verdict import Call, Detail, Fault, Fix
from .. import stock
from . import listings
from .changes import Change

_NUMBERED = re.compile(r" *+(\d{1,7})(?: (.*))?")
_MAX_EXAMPLE = 600

Line = tuple[int, str]
"""A line's number, or 0 if it has none, and the text after it."""


def seem_copied(text: str, seen: Sequence[listings.Listing], is_write: bool) -> bool:
    """Tells whether the text of an edit seems to hold the editor's numbers. `seen` are the listings of its file.

    That is no proof: "1 egg" may be just what the file is to hold.
    """
    numbered = {line for _, _, listing in seen for line in _lines(listing)}
    own = {line for _, line in numbered}
    if any(_split(line) in numbered and line not in own and _split(line)[1] for line in text.splitlines()):
        return True
    return is_write and _counts_its_lines(text) and not any(_split(line)[0] for line in own)


def question(call: Call, change: Change) -> Detail:
    """Asks whether the numbers are meant. A short write that counts its lines is shown without them."""
    content = change.added if change.argument == "content" and "content" in call.args else ""
    example = Call(call.name, {**call.args, "content": _stripped(content)})
    is_shown = _counts_its_lines(content) and len(example.to_json()) <= _MAX_EXAMPLE
    is_only_in_old = change.argument == "new_text" and not any(number for number, _ in _lines(change.added))
    values = {"tool": change.tool, "argument": "old_text" if is_only_in_old else change.argument}
    return Detail(Fault.NUMBERED, values, example if is_shown else None, path=change.path)


def mended(call: Call, seen: Sequence[listings.Listing]) -> Call | None:
    """Returns the patch without numbers if `old_text` is in the file only without them, and `new_text` is clear."""
    old, new = call.args.get("old_text"), call.args.get("new_text")
    is_patch = stock.editor_action(call.name, call.args) == "patch"
    if not is_patch or not isinstance(old, str) or not isinstance(new, str) or not old.strip():
        return None
    shown = [_lines(text) for _, _, text in listings.of_file(call, seen)]
    old_lines, new_numbers = _lines(old), [number for number, _ in _lines(new)]
    applies_as_sent = any(old.rstrip("\n") in "\n".join(text for _, text in lines) for lines in shown)
    if applies_as_sent or not any(set(old_lines) <= set(lines) for lines in shown) or not _stripped(old).strip():
        return None
    first = old_lines[0][0]
    counts_on = new_numbers == list(range(first, first + len(new_numbers)))
    if not counts_on and any(_NUMBERED.fullmatch(line) and _split(line) not in old_lines for line in new.split("\n")):
        return None
    if _stripped(old) == _stripped(new):
        return None
    args = {**call.args, "old_text": _stripped(old), "new_text": _stripped(new)}
    return replace(call, args=args, fixes=call.fixes | {Fix.LINE_NUMBERS})


def _split(line: str) -> Line:
    found = _NUMBERED.fullmatch(line)
    return (int(found[1]), found[2] or "") if found else (0, line)


def _lines(text: str) -> list[Line]:
    """Splits the text at line feeds only, as the editor does, and takes the number off each line."""
    return [_split(line) for line in text.removesuffix("\n").split("\n")] if text else []


def _counts_its_lines(content: str) -> bool:
    """Tells whether the content has words, and several lines that are numbered 1, 2, 3 and so on."""
    lines = _lines(content.rstrip())
    has_words = any(character.isalpha() for character in content)
    return len(lines) > 1 and has_words and all(number == place for place, (number, _) in enumerate(lines, 1))


def _stripped(text: str) -> str:
    return "\n".join(_split(line)[1] for line in text.split("\n"))
