"""PLaMo 3. Each [word] below is the token <|plamo:word:plamo|>.

[begin_tool_requests][begin_tool_request][begin_tool_name]NAME[end_tool_name]
[begin_tool_arguments]<|plamo:constrain|>json<|plamo:msg|>{...}[end_tool_arguments][end_tool_request]...
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from .common import NAME, json_arguments
from .row import Dialect


def _token(word: str) -> str:
    return rf"<\|plamo:{word}:plamo\|>"


OPENER = (
    rf"(?:{_token('begin_tool_requests?')}\s*+){{0,2}}{_token('begin_tool_name')}\s*+{NAME}\s*+{_token('end_tool_name')}"
    rf"\s*+{_token('begin_tool_arguments')}(?:<\|plamo:constrain\|>json)?(?:<\|plamo:msg\|>)?"
)


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return json_arguments(text, pos, re.sub("<[^<>]*>", " ", opener).split()[0], catalog)


ROW = Dialect(
    "plamo",
    OPENER,
    read,
    markers=r"<\|plamo:begin_tool",
    before_name=_token("begin_tool_name"),
    closers=_token("end_tool_(?:arguments|requests?)"),
    trailers=r"<\|plamo:tag\|>",
    think=(_token("begin_think"), _token("end_think")),
    speech=r"<\|plamo:tag\|>",
)
