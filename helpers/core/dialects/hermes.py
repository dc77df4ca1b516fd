"""Hermes and Qwen 2.5.

<tool_call>{"name": NAME, "arguments": {...}}</tool_call>
"""

from ..catalog import Catalog
from ..reader import Reading, read_json

OPENER = r"<(?:tool_calls?|function_call|tool_use|TOOLCALL)>\s*+(?:```(?:json)?\s*+)?(?=[\[{])"


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return read_json(text, pos, catalog)
