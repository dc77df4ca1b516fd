"""Find where a string ends when the quotes inside it were not escaped.

A quote can end the string only if a valid rest of the envelope follows it. Code holds such
quotes too, so each is weighed against the text before it. A close call is a refusal.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ...verdict import Cause, Misread


class Next(Enum):
    """What the text after a quote would be, if the string ended there."""

    KNOWN_KEY = auto()
    OTHER_KEY = auto()
    ITEM = auto()
    END = auto()
    END_WITHOUT_BRACE = auto()
    MORE_TEXT = auto()


@dataclass(frozen=True)
class Ending:
    index: int
    guessed: bool = False
    doubtful: bool = False


_KEY_AHEAD = r"""\s*+,?\s*+(?:[}\]/#]|["']?[\w.$@-]{1,80}+["']?\s*+:)"""
_IN_OBJECT = {quote: re.compile(rf"{quote}(?={_KEY_AHEAD}|\s*+\Z)") for quote in "\"'"}
_IN_LIST = {quote: re.compile(rf"""{quote}(?=\s*+[,\]/#"'])""") for quote in "\"'"}
_VALUE_OPENER = {quote: re.compile(rf"\w\\?{quote}:\s?\s?[a-z]?\\?{quote}\Z") for quote in "\"'"}
_KEY_INSIDE = {
    quote: re.compile(rf"""{quote}(?<!\\{quote})(?:([\w.-]{{1,80}}+){quote}\s*+[:=]|[\s,;]++["']?(\w++)["']?:)""")
    for quote in "\"'"
}
_ANOTHER_STRING = {quote: re.compile(rf"(?<![\s(\[{{=,:+{quote}]){quote}[\s,+;]{{1,40}}{quote}") for quote in "\"'"}
_JOINED = {
    quote: re.compile(
        rf"{quote}(?:\s*+\+(?!\+)|[ \t,;]*+(?>\r?\n\s*+|/\*.{{0,200}}?\*/\s*+)++{quote}|[\s,;]++{quote}\w)"
    )
    for quote in "\"'"
}
_CLOSED_EARLY = re.compile(r"""\s*+[}\]]\s*+,\s*+["']\w+["']""")
_BEFORE_A_LITERAL = re.compile(
    r"(?:[=+,] |\b(?:in|return|echo) |(?:with|replace|find|index|split|count|strip|append|write|print|push|log)\()\Z"
)
_INSIDE_BRACES = re.compile(r'\{[^{}"]*+"[^{}"]*+(?<![\s,(\[])\Z')
_ANOTHER_CALL = re.compile(r"""[^"']{0,200}["'](?:thoughts|tool_name)["']\s*:""")


class BracketTally:
    """Counts the quotes and braces of a string's text as its possible ends go by."""

    def __init__(self, text: str, start: int, quote: str) -> None:
        self._text, self._start, self._at, self._quote = text, start, start, quote
        self._last_quote = -1
        self._line_has_key = self._brace_open = False
        self._odd = self._line_odd = False
        self.braces = 0

    def advance(self, pos: int) -> "BracketTally":
        """Counts the text up to `pos`, and returns the tally itself."""
        piece, quote = self._text[self._at : pos], self._quote
        if (last := piece.rfind(quote)) >= 0:
            self._last_quote = self._at + last
        self._at = pos
        opened, closed = piece.rfind("{"), piece.rfind("}")
        if opened != closed:
            self.braces += piece.count("{") - piece.count("}")
            self._brace_open = opened > closed
        odd = self._is_odd(piece)
        self._odd ^= odd
        if line := _last_line(piece):
            piece = piece[line:]
            self._line_odd, self._line_has_key = self._is_odd(piece), False
        else:
            self._line_odd ^= odd
        self._line_has_key = self._line_has_key or quote + ":" in piece or f": {quote}" in piece
        return self

    def _is_odd(self, piece: str) -> bool:
        count = piece.count(self._quote)
        if count > 1 or "\\" in piece or "'" in piece:
            # A quote that the code itself escapes or quotes opens nothing.
            count -= piece.count("\\\\" + self._quote)
            count -= piece.count("'\"'") + piece.count("'\\\"'") if self._quote == '"' else 0
        return count % 2 == 1

    @property
    def paired(self) -> bool:
        """Tells whether the quotes so far pair up, both in the whole text and in its last line."""
        return not self._odd and not self._line_odd

    @property
    def in_literal(self) -> bool:
        """Tells whether a quote is open, both in the whole text and in its last line."""
        return self._odd and self._line_odd

    @property
    def in_mapping(self) -> bool:
        """Tells whether the next quote closes a value of a dict that belongs to the text."""
        if self._line_odd and (self.braces > 0 or self._brace_open or self._line_has_key):
            return True
        last = self._last_quote
        return last >= 0 and bool(_VALUE_OPENER[self._quote].search(self._text, max(self._start, last - 9), last + 1))

    @property
    def before_literal(self) -> bool:
        """Tells whether the brace after the next quote is the text's own, as in "}" or the shell's "${a:-"b"}"."""
        if not self._text.startswith("}", self._at + 1):
            return False
        tail = self._text[max(self._start, self._at - 80) : self._at]
        return bool(_BEFORE_A_LITERAL.search(tail[-12:]) or _INSIDE_BRACES.search(tail[_last_line(tail) :]))


def _last_line(piece: str) -> int:
    """Returns the offset of the last line, after a raw or an escaped newline, or 0 if there is one line."""
    raw, escaped = piece.rfind("\n"), piece.rfind("\\n")
    while escaped > 0 and piece[escaped - 1] == "\\":
        escaped = piece.rfind("\\n", 0, escaped)
    return max(raw + 1, escaped + 2 if escaped >= 0 else 0)


def is_escaped(text: str, pos: int) -> bool:
    start = pos
    while text[start - 1] == "\\":
        start -= 1
    return (pos - start) % 2 == 1


@dataclass(frozen=True)
class LooseString:
    """A string that may hold unescaped quotes, so that several quotes could be its end."""

    text: str
    start: int
    first_quote: int
    quote: str
    in_list: bool
    expected_keys: Collection[str]
    follows: Callable[[int], Next | None]
    knows_keys: bool = True

    def note_ending(self) -> Ending:
        """Returns where a thought ends. Only the structure around the string matters, since no tool sees it."""
        tally = BracketTally(self.text, self.start, self.quote)
        for pos in self._candidates():
            if (after := self.follows(pos + 1)) is None:
                continue
            tally.advance(pos)
            if pos == self.first_quote:
                return Ending(pos)
            if tally.paired or (after is not Next.ITEM and not tally.in_mapping):
                return Ending(pos, guessed=True)
        raise Misread(Cause.UNREADABLE)

    def ending(self) -> Ending:
        """Returns where the string ends. Raises Misread if no quote can end it, or if more than one could."""
        tally = BracketTally(self.text, self.start, self.quote)
        passed_rival = False
        for pos in self._candidates():
            if (after := self.follows(pos + 1)) is None:
                continue
            tally.advance(pos)
            literal = pos == self.first_quote
            if literal and (after is Next.KNOWN_KEY or (tally.paired and after in (Next.OTHER_KEY, Next.ITEM))):
                return Ending(pos)
            if after is Next.END_WITHOUT_BRACE or (after is Next.END and self._may_be_cut(tally, literal)):
                raise Misread(Cause.CUT_OFF)
            if after is not Next.END and self._belongs_to_text(tally, after):
                passed_rival = passed_rival or self._is_rival(after, pos)
                continue
            if literal and (after is Next.END or (tally.paired and not tally.before_literal)):
                return Ending(pos)
            certain = after in (Next.KNOWN_KEY, Next.END)
            if (
                (not certain and (not tally.paired or tally.before_literal))
                or (after is Next.ITEM and self.in_list and self.text[pos - 1] not in f"{self.quote})")
                or (passed_rival and (not tally.paired or tally.braces != 0))
                or self.swallows_structure(pos)
            ):
                raise Misread(Cause.AMBIGUOUS)
            return Ending(pos, guessed=True, doubtful=not tally.paired or after is Next.OTHER_KEY)
        raise Misread(Cause.UNREADABLE)

    def swallows_structure(self, end: int) -> bool:
        """Tells whether the text up to `end` looks like two strings, or holds the next argument."""
        text, first = self.text, self.first_quote
        if self._holds_delimiters(end) or (
            (_ANOTHER_STRING[self.quote].match(text, first, end) or _JOINED[self.quote].match(text, first, end))
            and BracketTally(text, self.start, self.quote).advance(first).paired
        ):
            return True
        depth, at = 0, self.start
        for key in _KEY_INSIDE[self.quote].finditer(text, self.start, end):
            if (key[1] or key[2]) in self.expected_keys:
                depth += text.count("{", at, key.start()) - text.count("}", at, key.start())
                at = key.start()
                if depth <= 0:
                    return True
        return False

    def _holds_delimiters(self, end: int) -> bool:
        """Tells whether the string was opened or closed with more than one quote, or is like `"a" or "b"`."""
        text, first, twice = self.text, self.first_quote, self.quote * 2
        value = text[self.start : end]
        if value.startswith(self.quote) and value.endswith(self.quote) and value.count(self.quote) in (2, 4, 6):
            return value.startswith(twice) or value.count(self.quote) == 2
        if (value.startswith(twice) and value.endswith(twice)) or _CLOSED_EARLY.match(text, first + 1, end):
            return True
        if value.endswith(twice) and value.count(self.quote) == 2 and value[-3:-2] not in " =(,:[":
            return True
        last = text.rfind(self.quote, first + 1, end)
        closes_first = text[first - 1] not in f" \t\n([{{=,:{self.quote}" and text[first + 1] in " ,:.;]"
        return last > 0 and closes_first and text[last - 1] in " [(,:+" and text[last + 1] not in f" ,;)]\n{self.quote}"

    def _candidates(self) -> Iterator[int]:
        pattern = (_IN_LIST if self.in_list else _IN_OBJECT)[self.quote]
        for match in pattern.finditer(self.text, self.first_quote):
            if not is_escaped(self.text, match.start()):
                yield match.start()

    def _belongs_to_text(self, tally: BracketTally, after: Next) -> bool:
        if after is Next.ITEM and self.in_list:
            return False
        return tally.in_mapping or (after is Next.OTHER_KEY and tally.in_literal)

    def _is_rival(self, after: Next, pos: int) -> bool:
        """Tells whether a quote that was passed over as part of the text could also have ended the string."""
        if after is Next.MORE_TEXT:
            return _ANOTHER_CALL.match(self.text, pos + 1) is not None
        return after is not Next.OTHER_KEY or not self.knows_keys

    @staticmethod
    def _may_be_cut(tally: BracketTally, literal: bool) -> bool:
        """Tells whether the closing braces may be the text's own, with the rest of the reply lost."""
        return not literal and (tally.in_mapping or tally.before_literal or (not tally.paired and tally.braces > 0))
