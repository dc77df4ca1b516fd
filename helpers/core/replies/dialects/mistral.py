"""Mistral: a list up to tokenizer v7, a compact form from v11.

[TOOL_CALLS] [{"name": NAME, "arguments": {...}}]
[TOOL_CALLS]NAME[CALL_ID]ID[ARGS]{...}
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading, read_json
from .common import NAME, json_arguments
from .row import Dialect

OPENER = rf"\[TOOL_CALLS\]\s*+(?:(?=[\[{{])|{NAME}(?:\[CALL_ID\]\w{{1,40}})?(?:\[ARGS\]|(?=\{{)))"


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    if name := re.match(NAME, opener.removeprefix("[TOOL_CALLS]").lstrip()):
        return json_arguments(text, pos, name[0], catalog)
    return read_json(text, pos, catalog)


ROW = Dialect(
    "mistral",
    OPENER,
    read,
    markers=r"\[TOOL_CALLS",
    before_name=r"\[TOOL_CALLS\]",
    closers=r"\[/TOOL_CALLS\]",
    think=(r"\[THINK\]", r"\[/THINK\]"),
)
