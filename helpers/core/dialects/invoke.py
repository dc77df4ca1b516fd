"""MiniMax and others. The body is one of three forms.

<invoke name="NAME"><parameter name="KEY" string="true">VALUE</parameter></invoke>
<invoke name="NAME"><tool_args>{...}</tool_args></invoke>
<invoke name="NAME"><KEY>VALUE</KEY></invoke>      MiniMax M3 puts ]<]minimax[>[ before every tag
"""

import re
from typing import Any

from ..catalog import Arguments, Catalog, arguments_of
from ..reading import strict
from ..reading.json_reader import Reading
from ..reading.syntax import SPACE, end_of
from ..verdict import MAX_DEPTH, Cause, Misread
from .common import NAME, Tags, envelope, json_arguments, stopped_at, typed
from .row import Dialect

_M3 = "]<]minimax[>["
_TAG = rf"(?:{re.escape(_M3)}\s*+)?<"
_SPACE = r"(?:\w{1,20}:)?"
OPENER = rf"""(?:{_TAG}{_SPACE}(?:tool_calls?|function_calls)>\s*+)?{_TAG}{_SPACE}invoke name=["']?{NAME}["']?\s*+/?>"""

_TAGS = Tags(
    re.compile(
        rf"""<{_SPACE}parameter name=["']?(?P<key>[^<>"'\n]{{1,128}})["']?(?: string="(?P<type>true|false)")?\s*+>"""
    ),
    closer=f"</{_SPACE}parameter>",
    end=f"</{_SPACE}invoke>",
    padding="both",
)
_JSON_BODY = re.compile(r"\s*+(?:<(?:tool_args|args|arguments|parameters)>\s*+)?(?=\{)")
_ELEMENT = re.compile(rf"\s*+({_TAG})([\w-]{{1,128}})>")
_END = re.compile(rf"\s*+{_TAG}/invoke>")


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener.rpartition("name=")[2].strip("\"'/> \t\r\n")
    if opener.endswith("/>"):
        return envelope(name, {}, pos)
    if body := _JSON_BODY.match(text, pos):
        return json_arguments(text, body.end(), name, catalog)
    if not _ELEMENT.match(text, pos) and _M3 not in opener:
        return _TAGS.read(text, pos, name, catalog)
    members, pos = _elements(text, pos, arguments_of(catalog, name), depth=2)
    if not (end := _END.match(text, pos)):
        raise stopped_at(text, pos)
    return envelope(name, _as_object(members), end.end())


def _elements(text: str, pos: int, known: Arguments, depth: int) -> tuple[list[tuple[str, Any]], int]:
    if depth > MAX_DEPTH:
        raise Misread(Cause.TOO_DEEP)
    members: list[tuple[str, Any]] = []
    while element := _ELEMENT.match(text, pos):
        key, start = element[2], element.end()
        prefix = _M3 if _M3 in element[1] else ""
        closer = f"{prefix}</{key}>"
        # Without the prefix, a nested tag cannot be told from HTML in the value.
        if prefix and (child := _ELEMENT.match(text, start)) and _M3 in child[1]:
            children, pos = _elements(text, start, {}, depth + 1)
            pos = end_of(SPACE, text, pos)
            if not text.startswith(closer, pos):
                raise stopped_at(text, pos)
            is_list = all(name == "item" for name, _ in children)
            members.append((key, [item for _, item in children] if is_list else _as_object(children)))
        else:
            if (pos := text.find(closer, start)) < 0:
                raise Misread(Cause.CUT_OFF)
            if not prefix and (key in strict.ARGS_KEYS or f"<{key}>" in text[start:pos]):
                raise Misread(Cause.UNREADABLE)
            members.append((key, typed(text[start:pos], key, known.get(key, ""))))
        pos += len(closer)
    return members, pos


def _as_object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        strict.put(found, key, value)
    return found


ROW = Dialect(
    "invoke",
    OPENER,
    read,
    markers=rf"(?:{re.escape(_M3)})?<{_SPACE}(?:(?:tool_calls?|function_calls)>|invoke name=)",
    before_name="""invoke name=["']?""",
    closers=f"</{_SPACE}(?:invoke|tool_calls?|function_calls)>",
    trailers=re.escape(_M3[1:]),
)
