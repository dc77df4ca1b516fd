"""ReAct. The thought is optional, and reaches no tool.

Thought: ...
Action: NAME
Action Input: {...}
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from .common import json_arguments
from .row import Dialect

_ACTION = r"\**Action:\**[ \t]*+`?"
OPENER = r"^(?:\**Thought:[^\n]{0,2000}+\s*+)?" + _ACTION + r"[\w.:-]{1,128}+`?\s*+\**Action Input:\**"

_PARTS = re.compile(rf"(?:\**Thought:\**(?P<thought>.*)\s*+)?{_ACTION}(?P<name>[\w.:-]+)")


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    parts = _PARTS.match(opener)
    assert parts
    reading = json_arguments(text, pos, parts["name"], catalog)
    thoughts = {"thoughts": [parts["thought"].strip()]} if parts["thought"] else {}
    return Reading({**thoughts, **reading.value}, reading.end, reading.fixes)


ROW = Dialect("react", OPENER, read, before_name=f"^{_ACTION}")
