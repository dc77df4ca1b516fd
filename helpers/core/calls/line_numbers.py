"""The editor shows a file with a number before each line, and weak models copy the numbers into their edits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..verdict import Call, Cause, Detail, Fault, Fix, Refusal
from . import listings, stock, suspects

_NUMBERED = re.compile(r" *+(\d{1,7})(?: (.*))?")
_TEXT_KEYS = ("content", "old_text", "new_text")
_MAX_EXAMPLE = 600


def without(call: Call, seen: Sequence[listings.Listing]) -> Call | Refusal:
    """Numbers go only where a listing of that file proves them to be the editor's. Else the model is asked."""
    if stock.editor_action(call.name, call.args) not in ("write", "patch"):
        return call
    shown = [(done, _lines(text)) for _, done, text in listings.of_file(call, seen) if text]
    numbered = {pair for _, lines in shown for pair in lines}
    own = {text for _, text in numbered}
    texts = [text for key, text in suspects.texts(call.args) if key in _TEXT_KEYS]
    is_proven = any(_split(line) in numbered and line not in own and _split(line)[1] for line in _all_lines(texts))
    if not is_proven:
        content = stock.written_file(call.name, call.args) or ""
        has_own_numbers = any(_split(text)[0] for text in own)
        return call if has_own_numbers or not _counts_its_lines(content) else _ask(call, own)
    bare = replace(call, args=_each_text(call.args, lambda text: _stripped(text, own)))
    # If only the numbers would change, the task may be to number the lines, unless it was just done by a patch.
    done, last = shown[-1]
    is_unchanged = done != listings.PATCHED and str(bare.args.get("content")).splitlines() == [text for _, text in last]
    if is_unchanged or bare.args.get("old_text", 0) == bare.args.get("new_text", 1):
        return _ask(call, None)
    if not all(_is_in_sequence(text, numbered, own) for text in texts):
        return _ask(call, None)
    return replace(bare, fixes=call.fixes | {Fix.LINE_NUMBERS})


def _ask(call: Call, own: set[str] | None) -> Refusal:
    """With `own`, the model is shown the call without numbers. Only the model can take that up."""
    example = None if own is None else Call(call.name, _each_text(call.args, lambda text: _stripped(text, own)))
    key = next((key for key in _TEXT_KEYS if key in call.args), "edits")
    shown = example if example and len(example.to_json()) <= _MAX_EXAMPLE else None
    return Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.NUMBERED, {"tool": call.name, "argument": key}, shown))


def _split(line: str) -> tuple[int, str]:
    """0 for a line with no number."""
    found = _NUMBERED.fullmatch(line)
    return (int(found[1]), found[2] or "") if found else (0, line)


def _lines(text: str) -> list[tuple[int, str]]:
    return [_split(line) for line in text.splitlines()]


def _all_lines(texts: list[str]) -> list[str]:
    return "\n".join(texts).splitlines()


def _counts_its_lines(content: str) -> bool:
    lines = _lines(content.rstrip())
    has_words = any(character.isalpha() for character in content)
    return len(lines) > 1 and has_words and all(number == place for place, (number, _) in enumerate(lines, 1))


def _is_in_sequence(text: str, numbered: set[tuple[int, str]], own: set[str]) -> bool:
    """`12 eggs` after line 3 is no line 12. A line may keep the number of one that was removed or replaced."""
    last, known = 0, {number for number, _ in numbered}
    for line in text.splitlines():
        number = 0 if line in own else _split(line)[0]
        if number and number != last + 1 and not (number > last and number in known):
            return False
        last = number or last
    return True


def _stripped(text: str, own: set[str]) -> str:
    return "\n".join(line if line in own else _split(line)[1] for line in text.split("\n"))


def _each_text(args: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    changed = {key: change(text) if key in _TEXT_KEYS and isinstance(text, str) else text for key, text in args.items()}
    if isinstance(edits := args.get("edits"), list):
        changed["edits"] = [_each_text(edit, change) if isinstance(edit, dict) else edit for edit in edits]
    return changed
