"""Llama 3 and 4. Gemma 3, LFM2 and Olmo 3 write the pythonic form too.

<|python_tag|>{"name": NAME, "parameters": {...}}
<function=NAME>{...}</function>
[NAME(KEY=VALUE, ...)]      or      <|python_tag|>NAME.call(KEY=VALUE)
"""

import re

from ...catalog import Catalog, arguments_of
from ...verdict import Call, Cause, Misread
from ..json.json_reader import Reading
from ..json.syntax import end_of
from . import hermes
from .common import KEYWORD, NAME, envelope, json_arguments, keyword_arguments
from .row import Dialect

TAG_OPENER = r"<\|python_(?:tag|start)\|>\s*+(?=\{|\[\s*+\{)"
FUNCTION_OPENER = rf"(?:<tool_call>\s*+)?<function={NAME}>"

_TOKEN = r"<(?:\|(?:python_tag|python_start|tool_call_start)\||function_calls?|tool_call|tool_code)>"
PYTHONIC_OPENER = (
    rf"(?:{_TOKEN}\s*+|^[ \t]*+)(?:\[\s*+|print\()?[A-Za-z_][\w.]{{0,127}}+\((?=\s*+(?:\w++\s*+(?:=|\Z)|\)|\Z))"
    r"|^[ \t]*+\[[A-Za-z_][\w.]{0,127}+\((?=\{)"
)

_NAME = re.compile(r"([\w.]+?)(?:\.call)?\((?!\w[\w.]*\()")
_LAST_COMMA = re.compile(r"\s*+(?:,\s*+(?=\]))?")


def read_function(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return json_arguments(text, pos, opener.rpartition("=")[2][:-1], catalog)


def is_pythonic_call(text: str, start: int, catalog: Catalog, after_prose: bool) -> bool:
    """Tells whether `name(...)` is a call to a tool, since that is also how any program looks."""
    head = text[start : start + 200].lstrip()
    if head.startswith("<"):
        return True
    name = _NAME.search(head)
    if not name or name[1].removeprefix("functions.") not in catalog:
        return False
    before = text[max(0, start - 16) : start].rstrip()
    if head.startswith("[") or before.endswith("tool_code"):
        return True
    keyword = KEYWORD.match(head, name.end())
    return keyword is not None and keyword[1] in arguments_of(catalog, name[1])


def read_pythonic(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = re.split(r"[^\w.]", opener[:-1])[-1].removesuffix(".call")
    args, pos = keyword_arguments(text, pos)
    # The call may stand inside `[...]` or `print(...)`.
    if "[" in opener or opener.count("(") == 2:
        closer = "]" if "[" in opener else ")"
        pos = end_of(_LAST_COMMA, text, pos)
        if not text.startswith(closer, pos):
            if text.startswith(",", pos):
                raise Misread(Cause.SEVERAL, call=Call(name, args))
            raise Misread(Cause.CUT_OFF)
        pos += 1
    if text.startswith(("'", '"', ")"), pos):
        raise Misread(Cause.AMBIGUOUS)
    return envelope(name, args, pos)


_MARKERS = r"<[|｜] ?(?:python_(?:tag|start)|tool_call_start)"
FUNCTION = Dialect(
    "llama", FUNCTION_OPENER, read_function, markers="<function=", before_name="<function=", closers="</function>"
)
TAGGED_JSON = Dialect("llama", TAG_OPENER, hermes.read, markers=_MARKERS)
PYTHONIC = Dialect(
    "llama",
    PYTHONIC_OPENER,
    read_pythonic,
    is_pythonic_call,
    markers=_MARKERS,
    before_name=rf"(?:{_TOKEN}|^)(?:\[|print\()?(?=[\w.]+\(\w+=)",
    after_name=r"\.call\(",
    closers=r"<\|(?:python|tool_call)_end\|>",
)
