"""Gemma 4 and FunctionGemma. Nothing between two string marks is an escape.

<|tool_call>call:NAME{KEY:<|"|>TEXT<|"|>,KEY:3}<tool_call|>
<start_function_call>call:NAME{KEY:<escape>TEXT<escape>}<end_function_call>
"""

from ...catalog import Catalog
from ..json.json_reader import Reading, read_literal
from .common import NAME, envelope, keyword_arguments
from .row import Dialect

OPENER = rf"(?:<\|tool_call>|<start_function_call>)\s*+call:{NAME}(?=[{{(])|^call:{NAME}(?=\{{)"


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    mark = "<escape>" if opener.startswith("<start") else '<|"|>'
    if text.startswith("(", pos):
        return envelope(opener.rpartition("call:")[2], *keyword_arguments(text, pos + 1, mark))
    reading = read_literal(text, pos, raw_quote=mark)
    return envelope(opener.rpartition("call:")[2], reading.value, reading.end)


ROW = Dialect(
    "gemma",
    OPENER,
    read,
    markers=r"<\|tool_call|<start_function_call>",
    before_name="call:",
    closers=r"<tool_call\|>|<end_function_call>",
    trailers=r"<(?:turn\||end_of_turn|eos)>",
    think=(r"<\|channel>thought", r"<channel\|>"),
)
