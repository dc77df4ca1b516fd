"""Deals with line numbers in edits. The editor shows a number before each line, and weak models copy them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..verdict import Call, Cause, Detail, Fault, Fix, Refusal
from . import listings, stock, suspects

_NUMBERED = re.compile(r" *+(\d{1,7})(?: (.*))?")
_TEXT_KEYS = ("content", "old_text", "new_text")
_MAX_EXAMPLE = 600

Line = tuple[int, str]
"""A line's number, or 0 if it has none, and the text after it."""


def without(call: Call, seen: Sequence[listings.Listing]) -> Call | Refusal:
    """Removes the numbers from a patch that cannot apply with them, and asks about any other edit that has them.

    A write always applies as it was sent, and "1 egg" may be just what the file is to hold.
    """
    if stock.editor_action(call.name, call.args) not in ("write", "patch"):
        return call
    shown = [_lines(text) for _, _, text in listings.of_file(call, seen) if text]
    if mended := _mended_patch(call, shown):
        return mended
    numbered = {line for lines in shown for line in lines}
    own = {text for _, text in numbered}
    sent = "\n".join(text for key, text in suspects.texts(call.args) if key in _TEXT_KEYS).splitlines()
    if any(_split(line) in numbered and line not in own and _split(line)[1] for line in sent):
        return _ask(call, None)
    content = stock.written_file(call.name, call.args) or ""
    if not _counts_its_lines(content) or any(_split(text)[0] for text in own):
        return call
    example = Call(call.name, {**call.args, "content": _stripped(content)})
    return _ask(call, example if len(example.to_json()) <= _MAX_EXAMPLE else None)


def _mended_patch(call: Call, shown: list[list[Line]]) -> Call | None:
    """Returns the patch without numbers if `old_text` is in the file only without them, and `new_text` is clear."""
    old, new = call.args.get("old_text"), call.args.get("new_text")
    if not isinstance(old, str) or not isinstance(new, str) or not old.strip():
        return None
    old_lines, new_numbers = _lines(old), [number for number, _ in _lines(new)]
    applies_as_sent = any(old.rstrip("\n") in "\n".join(text for _, text in lines) for lines in shown)
    if applies_as_sent or not any(set(old_lines) <= set(lines) for lines in shown) or not _stripped(old).strip():
        return None
    first = old_lines[0][0]
    if any(new_numbers) and new_numbers != list(range(first, first + len(new_numbers))):
        return None
    if _stripped(old) == _stripped(new):
        return None
    args = {**call.args, "old_text": _stripped(old), "new_text": _stripped(new)}
    return replace(call, args=args, fixes=call.fixes | {Fix.LINE_NUMBERS})


def _ask(call: Call, example: Call | None) -> Refusal:
    key = next((key for key in _TEXT_KEYS if key in call.args), "edits")
    detail = Detail(Fault.NUMBERED, {"tool": call.name, "argument": key}, example)
    return Refusal(Cause.SUSPECT, call=call, detail=detail)


def _split(line: str) -> Line:
    found = _NUMBERED.fullmatch(line)
    return (int(found[1]), found[2] or "") if found else (0, line)


def _lines(text: str) -> list[Line]:
    return [_split(line) for line in text.splitlines()]


def _counts_its_lines(content: str) -> bool:
    """Tells whether the content has words, and several lines that are numbered 1, 2, 3 and so on."""
    lines = _lines(content.rstrip())
    has_words = any(character.isalpha() for character in content)
    return len(lines) > 1 and has_words and all(number == place for place, (number, _) in enumerate(lines, 1))


def _stripped(text: str) -> str:
    return "\n".join(_split(line)[1] for line in text.split("\n"))
