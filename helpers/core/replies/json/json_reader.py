"""Read one JSON-like value: literally first, then with guesses at unescaped quotes."""

import re
from dataclasses import dataclass
from typing import Any

from ...catalog import Catalog, arguments_of
from ...verdict import MAX_DEPTH, Cause, Fix, Misread
from . import delimiters, escapes
from .quotes import BracketTally, LooseString, Next
from .strict import ARGS_KEYS, ENVELOPE_KEYS, NAME_KEYS, NOTE_KEYS, finite, put
from .syntax import GAP, end_of, only_closing

_KEY = re.compile(r"""(?:"((?>[^"\\\n]|\\.){0,200}+)"|'([^'\\\n]{0,200}+)'|([A-Za-z_$@][\w$-]{0,80}+))\s*+:""")
_NAME_AS_ATTRIBUTE = re.compile(r'"((?:tool_)?name)"?=(?="\w)')
_DOUBLE, _SINGLE, _BARE = 1, 2, 3
_NAME_LIKE = re.compile(r"[\w.$@-]+")
_SCALAR = re.compile(
    r"(?:(-?(?:0|[1-9][0-9]{0,400}))(\.[0-9]+)?([eE][+-]?[0-9]+)?|true|false|null|True|False|None)(?![\w.])"
)
_WORDS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_INSIDE = {quote: re.compile(rf"(?>[^{quote}\\]++|\\.)*+", re.S) for quote in "\"'"}
_STRING_REMAINDER = re.compile(r"""["')\\]|[}\]]+["')\\]|\s*,\s*["']""")
_DOUBLED_MARK = re.compile(r'"[^"]++|[^"]++(?<![\d\\])"')
"""Matches a string whose only quote is at its edge. That quote may be the string's own mark, written twice."""
_PROSE_KEYS = ("text", "message")


@dataclass(frozen=True)
class Reading:
    value: Any
    end: int
    fixes: frozenset[Fix] = frozenset()


@dataclass
class _Frame:
    """An object or a list that is being read."""

    closer: str
    items: Any
    expected: frozenset[str] = frozenset()
    is_note: bool = False
    key: str = ""
    key_style: int | None = None
    tool_keys: frozenset[str] = frozenset()


class _Unfinished(Exception):
    """The text ended inside the value."""


def read_json(text: str, pos: int, catalog: Catalog, tool: str | None = None, closer: str = "") -> Reading:
    """Reads an envelope at `pos` or, given a tool, the object that holds its arguments.

    `closer` is the text that is due after it, such as ")". Raises Misread if it cannot be read.
    """
    unfinished = False
    for guessing in (False, True):
        try:
            return Reader(text, pos, catalog, guessing=guessing).read(tool, closer)
        except _Unfinished:
            unfinished = True
        except Misread as misread:
            if misread.cause is not Cause.UNREADABLE:
                raise
    open_braces = text.count("{", pos) - text.count("}", pos)
    closed = open_braces <= 0 or (open_braces == 1 and only_closing(text, text.rfind("}") + 1))
    raise Misread(Cause.UNREADABLE if closed and not unfinished else Cause.CUT_OFF)


def read_literal(text: str, pos: int, python: bool = False, raw_quote: str = "") -> Reading:
    """Reads any one value, with no guessing. Between two `raw_quote`s nothing is an escape."""
    reader = Reader(text, pos, {}, python=python, raw_quote=raw_quote)
    try:
        return Reading(reader.value(), reader.pos)
    except _Unfinished:
        raise Misread(Cause.CUT_OFF) from None


class Reader:
    def __init__(
        self, text: str, pos: int, catalog: Catalog, guessing: bool = False, python: bool = False, raw_quote: str = ""
    ) -> None:
        self.text, self.pos, self._catalog = text, pos, catalog
        self._guessing, self._python, self._raw_quote = guessing, python, raw_quote
        self._stack: list[_Frame] = []
        self._fixes: set[Fix] = set()
        self._is_envelope, self._closer = False, ""
        self._doubted = False
        self._last_string: tuple[int, int] | None = None

    def read(self, tool: str | None, closer: str) -> Reading:
        self._is_envelope, self._closer = tool is None, closer
        value = self.value() if tool is None else self._object(frozenset(arguments_of(self._catalog, tool)))
        if _STRING_REMAINDER.match(self.text, self._past_closer(self.pos)):
            raise Misread(Cause.UNREADABLE)
        self._check_ending()
        return Reading(value, self.pos, frozenset(self._fixes))

    def _past_closer(self, pos: int) -> int:
        return pos + len(self._closer) if self.text.startswith(self._closer, pos) else pos

    def _check_ending(self) -> None:
        """Raises Misread if the quote and braces that closed the last string may be part of its text."""
        supplied = Fix.LAST_BRACE in self._fixes
        if supplied and Fix.QUOTES in self._fixes:
            raise Misread(Cause.CUT_OFF)
        if self._last_string is None:
            return
        start, end = self._last_string
        tally = BracketTally(self.text, start, self.text[end]).advance(end)
        if not only_closing(self.text, self._past_closer(self.pos)):
            if not self._guessing and (tally.in_mapping or tally.before_literal):
                raise Misread(Cause.UNREADABLE)
            return
        one_brace = supplied or (not self._is_envelope and self.pos == len(self.text))
        no_brace = supplied and "}" not in self.text[end : self.pos]
        if (
            (self._fixes and tally.in_mapping)
            or (one_brace and (tally.in_mapping or tally.before_literal))
            or (no_brace and (not tally.paired or self.text[end - 1] in " (="))
        ):
            raise Misread(Cause.CUT_OFF)

    def value(self) -> Any:
        self._last_string = None
        first = self._peek()
        if self._raw_quote and self.text.startswith(self._raw_quote, self.pos):
            return self._raw_string()
        if first in "\"'`“":
            return self._string(first)
        if first == "{":
            parent = self._stack[-1] if self._stack else None
            if parent and parent.key in ARGS_KEYS:
                return self._object(parent.tool_keys)
            return self._object(ENVELOPE_KEYS if self._at_envelope() else frozenset())
        if first == "[" or (first == "(" and self._python):
            return self._list("]" if first == "[" else ")")
        return self._scalar()

    def _at_envelope(self) -> bool:
        return self._is_envelope and [frame.closer for frame in self._stack[:2]] in ([], ["]"])

    def _peek(self) -> str:
        self._skip_gap()
        if self.pos >= len(self.text):
            raise _Unfinished
        return self.text[self.pos]

    def _skip_gap(self) -> None:
        gap = GAP.match(self.text, self.pos)
        assert gap
        self.pos = gap.end()
        if gap.lastindex:
            self._fixes.add(Fix.COMMENT)

    def _open(self, closer: str, items: Any, expected: frozenset[str] = frozenset()) -> _Frame:
        if len(self._stack) == MAX_DEPTH:
            raise Misread(Cause.TOO_DEEP)
        self.pos += 1
        self._stack.append(_Frame(closer, items, expected, self._in_note()))
        return self._stack[-1]

    def _in_note(self) -> bool:
        """Tells whether the reader is inside the envelope's thoughts or headline."""
        if not self._stack:
            return False
        frame = self._stack[-1]
        return frame.is_note or (frame.key in NOTE_KEYS and frame.expected >= ENVELOPE_KEYS)

    def _has_more(self, frame: _Frame) -> bool:
        """Tells whether the frame has another item, and steps over the comma or the closing bracket."""
        self._skip_gap()
        before_comma = self.pos
        comma = bool(frame.items) and self.text.startswith(",", self.pos)
        if comma:
            self.pos += 1
            self._skip_gap()
        if self.text.startswith(frame.closer, self.pos):
            self.pos += 1
            if comma:
                self._fixes.add(Fix.COMMA)
        elif self._lacks_last_brace(frame, self.pos):
            self._fixes.add(Fix.LAST_BRACE)
        elif self._leaves_thoughts(frame, self.pos):
            self._fixes.add(Fix.THOUGHTS)
            self.pos = before_comma
        else:
            if frame.items and not comma:
                self._fixes.add(Fix.COMMA)
                self._check_missing_comma(frame)
            return True
        self._stack.pop()
        return False

    def _check_missing_comma(self, frame: _Frame) -> None:
        """Raises Misread unless a comma was really left out between two items.

        In `print("Usage:", x)` the word after the quote is no key, and `""` is not two items.
        """
        if self.pos >= len(self.text):
            raise _Unfinished
        key = _KEY.match(self.text, self.pos) if frame.closer == "}" else None
        same_quotes = key is not None and key.lastindex == frame.key_style != _BARE
        if not same_quotes and not (
            self.text[self.pos - 1].isspace() and (not key or key.lastindex == frame.key_style)
        ):
            raise Misread(Cause.UNREADABLE)

    def _lacks_last_brace(self, frame: _Frame, pos: int) -> bool:
        if frame is not self._stack[0] or not self._is_envelope or frame.closer != "}":
            return False
        return any(key in frame.items or key == frame.key for key in ARGS_KEYS) and only_closing(self.text, pos)

    def _leaves_thoughts(self, frame: _Frame, pos: int) -> bool:
        """Tells whether a key of the envelope follows, although the list of thoughts was never closed."""
        if not frame.is_note or frame.closer != "]":
            return False
        key = _KEY.match(self.text, pos)
        return key is not None and key[key.lastindex or 0] in ENVELOPE_KEYS

    def _object(self, expected: frozenset[str]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        frame = self._open("}", members, expected)
        while self._has_more(frame):
            frame.key = self._key(frame)
            put(members, frame.key, value := self.value())
            if frame.key in NAME_KEYS and isinstance(value, str) and not frame.tool_keys:
                frame.tool_keys = frozenset(arguments_of(self._catalog, value))
                if frame.expected >= ENVELOPE_KEYS:
                    frame.expected |= frame.tool_keys
        return members

    def _key(self, frame: _Frame) -> str:
        key = _KEY.match(self.text, self.pos)
        if not key and frame.expected >= ENVELOPE_KEYS and (key := _NAME_AS_ATTRIBUTE.match(self.text, self.pos)):
            self._fixes.add(Fix.LITERAL)
        if not key:
            if self.text.find("}", self.pos) < 0:
                raise _Unfinished
            raise Misread(Cause.UNREADABLE)
        self.pos, frame.key_style = key.end(), key.lastindex
        if key.lastindex == _DOUBLE:
            return escapes.decode(key[_DOUBLE], self._fixes)
        self._fixes.add(Fix.LITERAL)
        self._python = self._python or key.lastindex == _SINGLE
        return key[key.lastindex or 0]

    def _list(self, closer: str) -> list[Any]:
        items: list[Any] = []
        frame = self._open(closer, items)
        while self._has_more(frame):
            items.append(self.value())
        return items

    def _scalar(self) -> Any:
        token = _SCALAR.match(self.text, self.pos)
        if not token:
            raise Misread(Cause.UNREADABLE)
        self.pos = token.end()
        if token[1] is None:
            if token[0][0].isupper():
                self._fixes.add(Fix.LITERAL)
            return _WORDS[token[0]]
        try:
            return finite(token[0]) if token[2] or token[3] else int(token[0])
        except ValueError:
            raise Misread(Cause.UNREADABLE) from None

    def _raw_string(self) -> str:
        start = self.pos + len(self._raw_quote)
        end = self.text.find(self._raw_quote, start)
        if end < 0:
            raise _Unfinished
        self.pos = end + len(self._raw_quote)
        return self.text[start:end]

    def _string(self, quote: str) -> str:
        if quote != '"':
            self._fixes.add(Fix.LITERAL)
        if marks := delimiters.at(self.text, self.pos):
            self._fixes.add(Fix.LITERAL)
            start, quote = self.pos + len(marks.opener), marks.closer
            end = marks.end(self.text, start, self._follows if self._stack else None, self._unused_keys())
            if end is None:
                raise _Unfinished
        else:
            start = self.pos + 1
            inside = _INSIDE[quote].match(self.text, start)
            assert inside
            end = inside.end()
            if not self.text.startswith(quote, end):
                raise _Unfinished
            if self._guessing:
                end = self._guess_end(start, end, quote)
            self._last_string = start, end
        self.pos = end + len(quote)
        raw = self.text[start:end]
        if self._in_note():
            return escapes.decode_note(raw, self._fixes, quote, self._python)
        prose = bool(self._stack) and self._stack[-1].key in _PROSE_KEYS
        return escapes.decode(raw, self._fixes, quote, self._python, prose)

    def _unused_keys(self) -> frozenset[str]:
        frame = self._stack[-1] if self._stack else None
        return frame.expected - frame.items.keys() - {frame.key} if frame and frame.closer == "}" else frozenset()

    def _guess_end(self, start: int, first_quote: int, quote: str) -> int:
        """Returns the index of the quote that ends a string which may hold unescaped quotes."""
        frame, unused = self._stack[-1], self._unused_keys()
        string = LooseString(
            self.text, start, first_quote, quote, frame.closer != "}", unused, self._follows, bool(frame.expected)
        )
        ending = string.note_ending() if self._in_note() else string.ending()
        if ending.doubtful and self._doubted:
            raise Misread(Cause.AMBIGUOUS)
        self._doubted = self._doubted or ending.doubtful
        if ending.guessed and _DOUBLED_MARK.fullmatch(self.text, start, ending.index) and not self._in_note():
            raise Misread(Cause.AMBIGUOUS)
        if ending.guessed:
            self._fixes.add(Fix.QUOTES)
        return ending.index

    def _follows(self, pos: int) -> Next | None:
        """Returns what would come next if a string ended just before `pos`, or None if nothing valid would.

        It looks ahead to the next key, item or end, without reading it.
        """
        text = self.text
        for frame in reversed(self._stack):
            start, pos = pos, end_of(GAP, text, pos)
            comma = text.startswith(",", pos)
            if comma:
                pos = end_of(GAP, text, pos + 1)
            if text.startswith(frame.closer, pos):
                pos += 1
            elif self._lacks_last_brace(frame, pos):
                return Next.END_WITHOUT_BRACE
            elif frame.closer == "}":
                return self._next_key(frame, pos)
            elif self._leaves_thoughts(frame, pos):
                return Next.KNOWN_KEY
            else:
                opens_item = text.startswith(('"', "'", "{", "["), pos) or _SCALAR.match(text, pos)
                return Next.ITEM if opens_item and (comma or "\n" in text[start:pos]) else None
        if only_closing(text, pos := self._past_closer(pos)):
            return Next.END
        return None if _STRING_REMAINDER.match(text, pos) else Next.MORE_TEXT

    def _next_key(self, frame: _Frame, pos: int) -> Next | None:
        match = _KEY.match(self.text, pos)
        if not match or match.lastindex != frame.key_style:
            return None
        key = match[match.lastindex or 0]
        if key in frame.expected and key not in frame.items and key != frame.key:
            return Next.KNOWN_KEY
        return Next.OTHER_KEY if _NAME_LIKE.fullmatch(key) else None
