"""Hermes and Qwen 2.5.

<tool_call>{"name": NAME, "arguments": {...}}</tool_call>
"""

from ..catalog import Catalog
from ..reading.json_reader import Reading, read_json
from .row import Dialect

_TAGS = "tool_calls?|function_call|tool_use|TOOLCALL"
OPENER = rf"<(?:{_TAGS})>\s*+(?:```(?:json)?\s*+)?(?=[\[{{])"


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return read_json(text, pos, catalog)


ROW = Dialect(
    "hermes",
    OPENER,
    read,
    markers=rf"<(?:\w{{1,20}}:)?(?:{_TAGS})>",
    closers=rf"</(?:\w{{1,20}}:)?(?:{_TAGS})>",
)
