"""The fidelity check: a repair proposed by json_repair or the utility model must invent nothing and drop nothing.

The proposal is laid over the reply, member by member. Between its keys and values there may be
only punctuation and markup; before and after them, only thoughts.
"""

import re
from collections.abc import Callable
from typing import Any

from ..catalog import Catalog, arguments_of
from ..verdict import Call, Misread
from ..work import stock
from .json import delimiters, escapes, strict
from .json.quotes import BracketTally, LooseString
from .json.syntax import GAP, SPACE, end_of

_NAME_KEYS = ("tool_name", "tool name", "tool", "name", "function", "action", "call")
_ARGS_KEYS = (*strict.ARGS_KEYS, "tool args", "params", "input", "action input")
_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_BRACKETS = {"{": "}", "[": "]", "(": ")"}
_MAX_STARTS = 8

_MARKUP = r"</[^<>\n]{0,60}>|<(?:tool_calls?|tool_use|function_calls?)>|<\|[^<>\n]{0,40}>|(?:```|~~~)\w*"
_BETWEEN = re.compile(rf"(?>[\s,;]|-(?=\s)|{_MARKUP})*+")
_AROUND = re.compile(rf"(?>[\s,;{{}}\[\]()]|---|-(?=\s)|{_MARKUP})*+")
_KEY = re.compile(
    r"""(?:\*\*)?["'`“‘]?(?P<plain>[\w.$@-]++(?:\ \w++)?)["'`”’]?(?:\*\*)?[ \t]*+(?:=>|[:=])(?:\*\*)?
      | ["“](?P<quoted>[^"”\n]{1,200})["”](?=\s*+[:"\[{]):?
      | <(?P<tag>[\w.-]++)>""",
    re.X,
)
_NOTE = re.compile(r"""[ \t]*+(?:\[[^\[\]]*+\]|["“](?>[^"”\\\n]|\\.)*+["”]|[^\n]*+(?>\n(?:[ \t]++|- )[^\n]*+)*+)""")
_NO_VALUE = re.compile(r"undefined|NaN|-?Infinity|nil|None|~|\.\.\.|…|[|>][+-]?")
_EXPRESSION = re.compile(r"^[\w$]+$|^[<$]| \+ |[`“”‘]")
_BLOCK = re.compile(r"\|([+-]?)[ \t]*+\r?\n")
_PROTOCOL_KEY = re.compile(r"""(?i)\b(?:tool[_ ]name|tool[_ ]args)["'”*]*\s*[:=>]""")


class _Mismatch(Exception):
    pass


def is_faithful(reply: str, call: Call, catalog: Catalog) -> bool:
    """Tells whether the reply spells out exactly this call: its tool, all its arguments, and no others."""
    name = rf"""["'`“‘]?(?:functions\.)?{re.escape(call.name)}(?![\w.-])["'`”’]?"""
    keys = "|".join(_NAME_KEYS)
    starts = re.compile(
        rf"""(?:\*\*|["'“<])?(?<!\w)(?i:(?:{keys})["'”*]*\s*(?:=>|[:=>])\**\s*(?-i:{name})"""
        rf"""|tool[_ ]args["'”*]*\s*[:=>])"""
        rf"""|(?:^[ \t]*|<|\{{\s*){name}\s*[:>(]""",
        re.M,
    )
    known = {*arguments_of(catalog, call.name), *call.args}
    for _, start in zip(range(_MAX_STARTS), starts.finditer(reply), strict=False):
        if _holds_arguments(reply[: start.start()], known):
            return False
        try:
            _Overlay(reply, start.start(), call, frozenset(known)).envelope(re.compile(name))
        except (_Mismatch, Misread):
            continue
        return True
    return False


def _holds_arguments(lead: str, known: set[str]) -> bool:
    """Tells whether the text before the call holds a part of a call. It may hold only thoughts or prose."""
    keys = re.finditer(r"""(?:^[ \t]*+|[{,]\s*+)["'“]?([\w-]++)["'”]?[ \t]*+[:=]|<([\w-]++)>""", lead, re.M)
    return bool(_PROTOCOL_KEY.search(lead)) or any((key[1] or key[2]) in known for key in keys)


def _key_of(key: re.Match[str]) -> str:
    return key["plain"] or key["quoted"] or key["tag"]


def _starts_line(text: str, pos: int) -> bool:
    return not text[text.rfind("\n", 0, pos) + 1 : pos].strip()


class _Overlay:
    """Walks through the reply along the proposed call, and raises `_Mismatch` where the two differ."""

    def __init__(self, text: str, pos: int, call: Call, known: frozenset[str]) -> None:
        self._text, self._pos, self._call, self._known = text, pos, call, known
        self._key = ""

    def envelope(self, name: re.Pattern[str]) -> None:
        text, args = self._text, dict(self._call.args)
        named = False
        while self._skip(_AROUND) < len(text):
            key = _KEY.match(text, self._pos)
            word = _key_of(key) if key else ""
            if not named and (bare := name.match(text, self._pos + text.startswith("<", self._pos))):
                named, self._pos = True, bare.end() + text.startswith((":", ">"), bare.end())
                self._object(args)
                args = {}
            elif not key:
                raise _Mismatch
            elif not named and word.lower() in _NAME_KEYS and (value := name.match(text, end_of(GAP, text, key.end()))):
                named, self._pos = True, value.end()
            elif word.lower() in _ARGS_KEYS and word not in args:
                self._pos = key.end()
                self._object(args)
                args = {}
            elif word in args:
                self._member(key, args, in_brackets=text.rfind("{", 0, key.start()) >= 0)
                if not args and text.count("{", 0, key.start()) and "}" not in text[self._pos :]:
                    raise _Mismatch
            elif word.lower() in (*strict.NOTE_KEYS, "thought"):
                self._pos = text.find(f"</{word}>", key.end()) if key["tag"] else end_of(_NOTE, text, key.end())
                if self._pos < 0 or _PROTOCOL_KEY.search(text, key.end(), self._pos):
                    raise _Mismatch
            else:
                raise _Mismatch
        if args or not named:
            raise _Mismatch

    def _skip(self, filler: re.Pattern[str]) -> int:
        before = -1
        while before != self._pos:
            before, self._pos = self._pos, end_of(filler, self._text, end_of(GAP, self._text, self._pos))
        return self._pos

    def _within(self, brackets: str, read: Callable[[bool], None]) -> None:
        """Runs `read` on a value that may stand in brackets.

        A bracket that opens must also close, so that a cut-off reply never passes.
        """
        start = end_of(GAP, self._text, self._pos)
        opener = self._text[start : start + 1]
        bracketed = bool(opener) and opener in brackets
        self._pos = start + 1 if bracketed else self._pos
        read(bracketed)
        if bracketed:
            if not self._text.startswith(_BRACKETS[opener], self._skip(_BETWEEN)):
                raise _Mismatch
            self._pos += 1

    def _object(self, value: dict[str, Any]) -> None:
        def read(bracketed: bool) -> None:
            pending, columns = dict(value), set()
            while pending:
                key = _KEY.match(self._text, self._skip(_BETWEEN))
                if not key or _key_of(key) not in pending:
                    raise _Mismatch
                if not bracketed and not key["tag"] and _starts_line(self._text, key.start()):
                    columns.add(key.start() - self._text.rfind("\n", 0, key.start()))
                self._member(key, pending, bracketed)
            if len(columns) > 1:
                raise _Mismatch

        self._within("{(", read)

    def _member(self, key: re.Match[str], pending: dict[str, Any], in_brackets: bool) -> None:
        value, self._pos = pending.pop(_key_of(key)), key.end()
        if key["tag"] and not isinstance(value, dict | list):
            end = self._text.find(f"</{key['tag']}>", self._pos)
            raw = self._text[self._pos : end]
            if (
                end < 0
                or f"<{key['tag']}>" in raw
                or "<![CDATA[" in raw
                or not (_is_token(raw, value) or _is_token(raw.strip("\r\n"), value))
            ):
                raise _Mismatch
            self._pos = end
        else:
            self._key = _key_of(key)
            self._value(value, in_brackets)

    def _value(self, value: Any, in_brackets: bool) -> None:
        if isinstance(value, dict):
            self._object(value)
        elif isinstance(value, list):
            self._within("[(", lambda bracketed: self._items(value, bracketed))
        else:
            self._scalar(value, in_brackets)

    def _items(self, items: list[Any], bracketed: bool) -> None:
        if not items and not bracketed:
            raise _Mismatch
        for item in items:
            self._skip(_BETWEEN)
            self._value(item, bracketed)

    def _scalar(self, value: Any, in_brackets: bool) -> None:
        text = self._text
        start = end_of(SPACE, text, self._pos)
        if text[start : start + 1] in _CLOSERS and isinstance(value, str):
            self._quoted(value, start)
        elif block := _BLOCK.match(text, start):
            self._block(value, block)
        else:
            # A bare value runs to the end of its line or, between brackets, to the next mark.
            self._pos = end_of(re.compile(r"[^,{}\[\]()\r\n]*+" if in_brackets else r"[^\r\n]*+"), text, start)
            token = text[start : self._pos].rstrip()
            if not token or token[0] in _CLOSERS or not _is_token(token, value) or (in_brackets and '"' in token):
                raise _Mismatch
            if isinstance(value, str) and _is_expression(token, in_brackets and self._key not in stock.CHOICE_KEYS):
                raise _Mismatch

    def _quoted(self, value: str, start: int) -> None:
        text, closer = self._text, _CLOSERS[self._text[start]]
        if marks := delimiters.at(text, start):
            begin = start + len(marks.opener)
            stop = marks.end(text, begin, None, self._known)
            if stop is None or escapes.decode(text[begin:stop], set(), marks.closer) != value:
                raise _Mismatch
            self._pos = stop + len(marks.closer)
            return
        end = first = text.find(closer, start + 1)
        for _ in range(value.count(closer)):
            end = text.find(closer, end + 1) if end >= 0 else -1
        raw = text[start + 1 : end]
        if end < 0 or escapes.decode(raw, set(), closer) != value:
            raise _Mismatch
        if closer not in "\"'" and delimiters.holds_member(raw, self._known):
            raise _Mismatch
        if closer in "\"'" and raw.replace("\\\\", "").replace("\\" + closer, "").count(closer):
            tally = BracketTally(text, start + 1, closer).advance(end)
            loose = LooseString(text, start + 1, first, closer, False, self._known, lambda pos: None)
            if (
                not tally.paired
                or tally.in_mapping
                or tally.before_literal
                or tally.braces
                or loose.swallows_structure(end)
            ):
                raise _Mismatch
        self._pos = end + 1

    def _block(self, value: Any, header: re.Match[str]) -> None:
        """Matches the value against a YAML literal block.

        The block's last newline is layout to some writers and content to others, so both pass.
        """
        text, start = self._text, header.end()
        indent = re.compile(r"(?>[ \t]*\r?\n)*+([ \t]++)").match(text, start)
        line_start = text.rfind("\n", 0, header.start()) + 1
        if not indent or text.startswith(indent[1], line_start):
            raise _Mismatch
        self._pos = end_of(re.compile(rf"(?>{indent[1]}[^\n]*+\n?|[ \t]*+\r?\n)*+"), text, start)
        body = "\n".join(
            line.removeprefix(indent[1]) for line in text[start : self._pos].replace("\r\n", "\n").split("\n")
        )
        if value not in (body.rstrip("\n"), body.rstrip("\n") + "\n"):
            raise _Mismatch


def _is_token(token: str, value: Any) -> bool:
    """Tells whether an unquoted word stands for the value. `false` is never the text "false"."""
    words = {"true": True, "false": False, "null": None, "none": None}
    if token.lower() in words and (token.lower() != "none" or not isinstance(value, str)):
        return value is words[token.lower()]
    return token == (value if isinstance(value, str) else repr(value))


def _is_expression(token: str, may_be_variable: bool) -> bool:
    """Tells whether an unquoted value is program text, such as `undefined`, and not text that lost its quotes."""
    return bool(_NO_VALUE.fullmatch(token) or (may_be_variable and _EXPRESSION.search(token)))
