"""Apertus.

<|tools_prefix|>[{"NAME": {...}}]<|tools_suffix|>
"""

from ...catalog import Catalog
from ...verdict import Cause, Misread
from ..json.json_reader import Reading, read_json
from .row import Dialect

_PREFIX = r"<\|tools_prefix\|>"


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    reading = read_json(text, pos, catalog)
    items = reading.value if isinstance(reading.value, list) else [reading.value]
    if not all(isinstance(item, dict) for item in items):
        raise Misread(Cause.UNREADABLE)
    calls = [{"tool_name": name, "tool_args": args} for item in items for name, args in item.items()]
    return Reading(calls, reading.end, reading.fixes)


ROW = Dialect(
    "apertus",
    rf"{_PREFIX}\s*+(?=[\[{{])",
    read,
    markers=_PREFIX,
    before_name=rf'{_PREFIX}\[?\{{"',
    closers=r"<\|tools_suffix\|>",
    think=(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
)
