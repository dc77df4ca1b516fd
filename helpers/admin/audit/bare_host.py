"""A small model of what Agent Zero v2.6 does with a reply when this plugin is not installed.

The host runs a reply only if it opens with one JSON object that names a tool. Its parser is lenient, and loses text
without saying so. The audit runs where there is no host, so those rules are restated here.
"""

import json
import re
from enum import StrEnum
from typing import Any

from ...core.verdict import MAX_BYTES

_LOST = "\udbff"
"""Marks a place where the host loses text. It is half of a pair, as is each part of an emoji that the host splits."""
_HALF = re.compile("[\ud800-\udfff]")
_PADDING = r"(?>\s|//[^\n]*+|/\*.*?\*/)*+"
_SPACE = re.compile(_PADDING, re.S)
_KEY_ENDS = re.compile(rf"{_PADDING}(?:[:,}}\]]|\Z)", re.S)
_ITEM_ENDS = re.compile(rf"{_PADDING}(?:[,}}\]]|\Z)", re.S)
_VALUE_ENDS = re.compile(rf"""{_PADDING}(?:[,}}\]]|\Z|(["'])[^"'\n{{}}\[\],]*+\1\s*+:)""", re.S)
_PIECE = re.compile(r"""\\u[0-9a-fA-F]{4}|\\.?|["'`]|[^\\"'`]+""", re.S)
_BARE_KEY = re.compile(r"[^\s:,}\]]*")
_LITERAL = re.compile(r"(?i)[-+\d][-+\d.e]*|true|false|null|undefined")
# The host skips the character that ends a bare word, even if that is a closing brace.
_BARE_WORD = re.compile(r"[^:,}\]]*.?")
_ESCAPE = re.compile(r"""\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})""")


class Fate(StrEnum):
    RUNS = "runs"
    AT_RISK = "at_risk"
    """Text follows the call. The host runs it only if a chunk of the stream ends between the two."""
    ALTERED = "altered"
    """The host runs the call, but with arguments that have lost some of their text."""
    DROPPED = "dropped"
    """The host runs nothing. It warns the model, or ends the turn in silence."""

    @property
    def is_harmful(self) -> bool:
        return self in (Fate.ALTERED, Fate.DROPPED)


def fate(reply: str) -> Fate:
    """Returns what the host would do with the reply."""
    text = reply.strip()
    if not text.startswith("{") or len(text) > MAX_BYTES:
        return Fate.DROPPED
    reader = _LenientReader(text)
    try:
        envelope = reader.object()
    except (IndexError, RecursionError):
        return Fate.DROPPED
    if not (key := _arguments_key(envelope)):
        return Fate.DROPPED
    # Damage to the thoughts, which come first, does no harm. Stray words after the arguments were cut from them.
    after = list(envelope)[list(envelope).index(key) :]
    if _HALF.search(json.dumps([envelope[key], after], ensure_ascii=False)):
        return Fate.ALTERED
    # The host takes a doubled closing brace for one.
    return Fate.RUNS if reader.rest in ("", "}") else Fate.AT_RISK


def _arguments_key(envelope: dict[str, Any]) -> str | None:
    """Returns the key that holds the arguments, or None if the host would not take the object for a call."""
    names, keys = ["tool_name", "tool"], ["tool_args", "args"]
    if envelope.get("type") == "function":
        names, keys = [*names, "name"], [*keys, "parameters"]
    if any(envelope.get(name) and isinstance(envelope[name], str) for name in names):
        return next((key for key in keys if isinstance(envelope.get(key), dict)), None)
    match envelope.get("actions"):
        case [dict() as action] if _arguments_key(action):
            return "actions"
    return None


class _LenientReader:
    """Reads JSON as the host does. It raises IndexError if the text ends before the object does."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    @property
    def rest(self) -> str:
        return self._text[self._at :]

    def object(self) -> dict[str, Any]:
        found = {}
        self._at += 1
        while (char := self._next()) != "}":
            key = self._string(_KEY_ENDS) if char in "\"'" else self._take(_BARE_KEY)
            if self._next() == ":":
                self._at += 1
            else:
                key += _LOST
            found[key] = self._value(_VALUE_ENDS)
            if self._next() == ",":
                self._at += 1
        self._at += 1
        return found

    def _list(self) -> list[Any]:
        found = []
        self._at += 1
        while self._next() != "]":
            found.append(self._value(_ITEM_ENDS))
            if self._next() == ",":
                self._at += 1
            elif self._next() != "]":
                return found
        self._at += 1
        return found

    def _value(self, ends: re.Pattern[str]) -> Any:
        char = self._next()
        if char == "{":
            return self.object()
        if char == "[":
            return self._list()
        if char in "\"'`":
            return self._string(ends)
        return None if self._take(_LITERAL) else self._take(_BARE_WORD)

    def _string(self, ends: re.Pattern[str]) -> str:
        """Reads a string. A quote closes it only if `ends` matches what follows."""
        quote, pieces = self._text[self._at], []
        self._at += 1
        while piece := self._take(_PIECE):
            if piece == quote and ends.match(self._text, self._at):
                break
            if _ESCAPE.fullmatch(piece):
                piece = json.loads(f'"{piece}"')
            elif piece.startswith("\\"):
                piece = "'" if piece == "\\'" else _LOST
            pieces.append(piece)
        return "".join(pieces)

    def _next(self) -> str:
        self._take(_SPACE)
        return self._text[self._at]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self._at)
        taken = found[0] if found else ""
        self._at += len(taken)
        return taken
