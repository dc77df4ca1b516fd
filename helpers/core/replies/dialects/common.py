"""What the dialects share: arguments as JSON, arguments as tags, and their types."""

import re
from dataclasses import dataclass
from typing import Any

from ...catalog import Arguments, Catalog, arguments_of
from ...verdict import MAX_DEPTH, Cause, Misread
from ..json import strict
from ..json.json_reader import Reading, read_json, read_literal
from ..json.syntax import SPACE, end_of, only_closing

NAME = r"[\w.:-]{1,128}+"

_TEXT_KEYS = {"text", "content", "code", "message", "query", "body", "command", "path", "keyboard", "title", "name"}
_ACCEPTS = {"boolean": (bool,), "integer": (int,), "number": (int, float), "array": (list,), "object": (dict,)}
KEYWORD = re.compile(r"\s*+,?\s*+(\w++)\s*+=")
_CLOSE = re.compile(r"\s*+,?\s*+\)")
_JSON_OPENING = re.compile(r"\s*+(?:```(?:json)?\s*+)?")
_FIRST_BREAK = re.compile(r"[ \t]*+(\r\n?|\n)")
_CDATA = re.compile(r"\s*+<!\[CDATA\[(.*)\]\]>\s*+", re.S)
_CALL_MARKUP = re.compile(
    r"<[|｜]|\[TOOL_CALLS|<function(?:=| ?name=)"
    r"|<(?:\w{1,20}[:|_])?(?:(?i:tool_?(?:call|use)|function_call)|invoke name=)"
)
"""Matches the shapes in which dialects open a call."""
_ANY_TAG = re.compile(r"</?\w[^<>\n]{0,200}>")
_LAST_TAG = re.compile(r"<(/[^<>\n]{0,60}|[|｜][^<>\n]{1,60})>?\s*+\Z")


def envelope(name: str, args: dict[str, Any], end: int) -> Reading:
    return Reading({"tool_name": name, "tool_args": args}, end)


def stopped_at(text: str, pos: int) -> Misread:
    """Returns the error for markup that cannot be read past `pos`.

    Markup that ends early was cut off. Markup that goes on differently is unreadable.
    """
    rest = text[pos : pos + 120].strip()
    unfinished = len(text) - pos < 120 and (
        not rest or (rest[0] in "<[]`" and "\n" not in rest and not only_closing(text, pos))
    )
    return Misread(Cause.CUT_OFF if unfinished else Cause.UNREADABLE)


def json_arguments(text: str, pos: int, name: str, catalog: Catalog, closer: str = "") -> Reading:
    """Reads the JSON object at `pos` as the arguments of the tool `name`, and returns the whole envelope."""
    start = end_of(_JSON_OPENING, text, pos)
    if not text.startswith("{", start):
        raise stopped_at(text, pos)
    reading = read_json(text, start, catalog, name, closer)
    return Reading({"tool_name": name, "tool_args": reading.value}, reading.end, reading.fixes)


def keyword_arguments(text: str, pos: int, raw_quote: str = "") -> tuple[dict[str, Any], int]:
    """Reads the arguments of `name(key=value)` or `name({"key": value})`, and returns them with their end.

    `pos` is just inside the opening parenthesis.
    """
    args: dict[str, Any] = {}
    if text.startswith("{", pos):
        reading = read_literal(text, pos, python=True, raw_quote=raw_quote)
        args, pos = reading.value, reading.end
    while not (close := _CLOSE.match(text, pos)):
        if not (keyword := KEYWORD.match(text, pos)):
            raise Misread(Cause.UNREADABLE if ")" in text[pos:] else Cause.CUT_OFF)
        reading = read_literal(text, keyword.end(), python=True, raw_quote=raw_quote)
        strict.put(args, keyword[1], reading.value)
        pos = reading.end
    return args, close.end()


def typed(raw: str, key: str, kind: str) -> Any:
    """Converts the text between two tags to the argument's type: `3` becomes a number.

    Tags carry only text. It becomes another type only if the argument is not known to be text.
    """
    if kind == "string" or (not kind and (key in _TEXT_KEYS or key.endswith("_text"))):
        return raw
    text = raw.strip()
    if text.lower() in ("true", "false"):
        text = text.lower()
    try:
        value = strict.loads(text)
    except ValueError:
        value = _python_container(text) if kind in ("array", "object") else raw
    if isinstance(value, str) or (not kind and isinstance(value, float) and repr(value) != text):
        return raw
    return value if value is None or type(value) in _ACCEPTS.get(kind, (type(value),)) else raw


def _python_container(text: str) -> Any:
    try:
        reading = read_literal(text, 0, python=True)
    except Misread:
        return text
    return reading.value if reading.end == len(text) else text


@dataclass(frozen=True)
class Tags:
    """Arguments written as <opener>value<closer>, up to the tag that ends the call."""

    opener: re.Pattern[str]
    """Matches the tag that opens a value. It has the group `key` and, if the dialect states types, `type`."""
    closer: str
    end: str
    padding: str = ""
    """Says which newlines around a value are layout, and so are removed.

    With "each", the first and the last one are. With "both", they are only if both are there.
    """
    cdata: bool = False

    def read(self, text: str, pos: int, name: str, catalog: Catalog) -> Reading:
        known, args = arguments_of(catalog, name), dict[str, Any]()
        end = re.compile(self.end)
        while not (ended := end.match(text, pos := end_of(SPACE, text, pos))):
            opener = self.opener.match(text, pos)
            if not opener:
                if args and not end.search(text, pos):
                    raise Misread(Cause.CUT_OFF)
                raise stopped_at(text, pos)
            key = opener["key"].strip()
            stop, pos = self._value_end(text, opener.end(), known, {*args, key} if len(args) < 64 else set(known))
            raw = _without_own_tag(self._closed_once(text[opener.end() : stop]), key, closed=stop < pos)
            raw = section[1] if self.cdata and (section := _CDATA.fullmatch(raw)) else _unpadded(raw, self.padding)
            strict.put(args, key, typed(raw, key, _stated_type(opener) or known.get(key, "")))
        return envelope(name, args, ended.end())

    def _closed_once(self, raw: str) -> str:
        """Removes extra closing tags from the end of a value, since models close a value twice.

        A stray closer that ends any other line may or may not be content, so it raises Misread.
        """
        closers = list(re.finditer(self.closer, raw))
        if not closers or raw.count(closers[-1][0].replace("/", "").replace("|close|", "|open|")[:10]) >= len(closers):
            return raw
        value = raw[: closers[0].start()]
        if not _ANY_TAG.search(value) and not re.sub(self.closer, "", raw[len(value) :]).strip():
            return value
        if re.search(rf"{self.closer}[ \t\r]*+$", raw, re.M):
            raise Misread(Cause.AMBIGUOUS)
        return raw

    def _value_end(self, text: str, start: int, known: Arguments, used: set[str]) -> tuple[int, int]:
        """Returns where the value stops, and where the next tag starts."""
        follows = rf"(?=\s*+(?:{self.opener.pattern}|{self.end}))"
        closer = re.compile(self.closer + follows).search(text, start)
        ending = closer or re.compile(f"(?={self.end})").search(text, start)
        if not ending:
            raise Misread(Cause.CUT_OFF)
        if inner := self.opener.search(text, start, ending.start()):
            # Either this value's closing tag is missing, or the value is text about calls.
            own_line = text[inner.start() - 1] == "\n"
            passed = re.compile(f"{self.end}|{_CALL_MARKUP.pattern}").search(text, start, inner.start())
            if passed or not own_line or inner["key"] not in known or inner["key"] in used:
                raise Misread(Cause.AMBIGUOUS)
            return inner.start(), inner.start()
        if not closer:
            value = text[start : ending.start()]
            if _CALL_MARKUP.search(value) or re.search(self.closer, value) or not only_closing(text, ending.start()):
                raise Misread(Cause.CUT_OFF)
        return ending.start(), ending.end()


def _without_own_tag(raw: str, key: str, closed: bool) -> str:
    """Removes a closing tag named after the argument, such as `</path>`, from the end of its value.

    Models close a value with its own name, or with a misspelt tag, and neither is content. Raises Misread for a
    misspelt tag, and wherever the value's end is in doubt.
    """
    own = raw.find(f"</{key}>")
    if own >= 0 and f"<{key}" not in raw[:own]:
        if closed or raw[own:].rstrip() != f"</{key}>":
            raise Misread(Cause.AMBIGUOUS)
        return raw[:own]
    last = None if closed else _LAST_TAG.search(raw[-200:])
    if last and f"<{last[1][1:]}" not in raw:
        raise Misread(Cause.AMBIGUOUS)
    return raw


def _unpadded(raw: str, padding: str) -> str:
    first = _FIRST_BREAK.match(raw)
    newline = first[1] if first else "\n"
    if padding == "each" or (padding == "both" and first and raw.endswith(newline)):
        return raw[first.end() if first else 0 :].removesuffix(newline)
    return raw


def _stated_type(opener: re.Match[str]) -> str:
    stated = opener.groupdict().get("type") or ""
    return {"true": "string", "false": "json"}.get(stated, stated)


def read_elements(
    text: str, pos: int, known: Arguments, token: str = "", padded: bool = False, depth: int = 2
) -> tuple[list[tuple[str, Any]], int]:
    """Reads arguments written as <KEY>VALUE</KEY>, and returns them with their end.

    Tags can nest only if they stand behind `token`.
    """
    if depth > MAX_DEPTH:
        raise Misread(Cause.TOO_DEEP)
    opener = re.compile(rf"\s*+(?:({re.escape(token)})\s*+)?<([\w-]{{1,128}})>")
    members: list[tuple[str, Any]] = []
    while element := opener.match(text, pos):
        prefix, key, start = element[1] or "", element[2], element.end()
        closer = f"{prefix}</{key}>"
        if prefix and (child := opener.match(text, start)) and child[1]:
            children, pos = read_elements(text, start, {}, token, depth=depth + 1)
            pos = end_of(SPACE, text, pos)
            if not text.startswith(closer, pos):
                raise stopped_at(text, pos)
            is_list = all(name == "item" for name, _ in children)
            members.append((key, [item for _, item in children] if is_list else as_object(children)))
        else:
            if (pos := text.find(closer, start)) < 0:
                raise Misread(Cause.CUT_OFF)
            members.append((key, _element_value(text[start:pos], key, known.get(key, ""), token, padded)))
        pos += len(closer)
    return members, pos


def _element_value(raw: str, key: str, kind: str, token: str, padded: bool) -> Any:
    # Without a token, a nested tag cannot be told from HTML in the value.
    if key in strict.ARGS_KEYS or f"<{key}>" in raw or (kind in ("array", "object") and raw.lstrip().startswith("<")):
        raise Misread(Cause.UNREADABLE)
    if token and token in raw:
        raise Misread(Cause.AMBIGUOUS)
    section = _CDATA.fullmatch(raw) if padded else None
    return typed(section[1] if section else _unpadded(raw, "both" if padded else ""), key, kind)


def as_object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        strict.put(found, key, value)
    return found
