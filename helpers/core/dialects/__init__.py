"""Models' native call syntax, for when it arrives as text. One reader and one row each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ..catalog import Catalog
from ..reader import Reading
from ..syntax import CLOSING
from . import deepseek, gemma, glm, harmony, hermes, invoke, kimi, llama, mistral, qwen


@dataclass(frozen=True)
class Dialect:
    name: str
    opener: str
    """A pattern, without named groups, for the start of a call."""
    read: Callable[[str, int, str, Catalog], Reading]
    """Given the reply, the end of the opener and its text, returns an envelope or raises Misread."""
    applies: Callable[[str, int, Catalog, bool], bool] = lambda text, start, catalog, after_prose: True
    """For openers that ordinary text has too."""


TABLE = (
    Dialect("qwen", qwen.OPENER, qwen.read),
    Dialect("llama", llama.FUNCTION_OPENER, llama.read_function),
    Dialect("invoke", invoke.OPENER, invoke.read),
    Dialect("hermes", hermes.OPENER, hermes.read),
    Dialect("glm", glm.OPENER, glm.read),
    Dialect("deepseek", deepseek.DSML_OPENER, deepseek.read_dsml),
    Dialect("deepseek", deepseek.TOKEN_OPENER, deepseek.read_tokens),
    Dialect("kimi", kimi.SECTION_OPENER, kimi.read_section),
    Dialect("kimi", kimi.TAG_OPENER, kimi.read_tags),
    Dialect("harmony", harmony.OPENER, harmony.read),
    Dialect("mistral", mistral.OPENER, mistral.read),
    Dialect("llama", llama.TAG_OPENER, hermes.read),
    Dialect("llama", llama.PYTHONIC_OPENER, llama.read_pythonic, llama.is_pythonic_call),
    Dialect("gemma", gemma.OPENER, gemma.read),
)

MARKUP = (
    r"(?:\]<\]minimax\[>\[)?<(?:\w{1,20}:)?(?:tool_calls?|function_calls?|tool_use|start_function_call)>"
    r"|<(?:function=|invoke name=)|\[TOOL_CALLS"
    r"|<[|｜] ?(?:DSML|tool[_▁]call|python_(?:tag|start)|channel|start\||open\|)"
)
"""Announces a call, even where no reader can follow it."""

_CLOSED = re.compile(r"</(?:\w{1,20}:)?(?:tool|function|invoke|[|｜])|end(?:_\w+)?[|｜]?>|call\|>|[})]\s*+\]?\s*+\Z")


def is_cut_off(text: str, start: int) -> bool:
    return _CLOSED.search(text, start) is None


def only_markup(text: str) -> bool:
    """Closing tags with nothing before them."""
    return "<" in text and CLOSING.fullmatch(text) is not None
