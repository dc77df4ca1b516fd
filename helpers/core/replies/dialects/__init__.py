"""Models' native call syntax, for when it arrives as text. One reader and one row each."""

import re
from collections.abc import Iterable

from ..json.syntax import CLOSING, END_TOKEN
from . import (
    apertus,
    deepseek,
    elements,
    gemma,
    glm,
    harmony,
    hermes,
    invoke,
    kimi,
    llama,
    minicpm,
    mistral,
    named,
    plamo,
    qwen,
    react,
)
from .row import Dialect

__all__ = ["CLOSERS", "MARKUP", "SPEECH", "TABLE", "TOOL_NAME", "TRAILERS", "Dialect", "is_cut_off", "only_markup"]

TABLE = (
    qwen.ROW,
    llama.FUNCTION,
    invoke.ROW,
    minicpm.ROW,
    hermes.ROW,
    hermes.GRANITE,
    hermes.INTERNLM,
    hermes.GIGACHAT,
    hermes.PHI,
    hermes.COHERE,
    hermes.INKLING,
    glm.ROW,
    deepseek.DSML,
    deepseek.TOKENS,
    kimi.SECTION,
    kimi.TAGS,
    harmony.ROW,
    mistral.ROW,
    llama.TAGGED_JSON,
    llama.PYTHONIC,
    gemma.ROW,
    apertus.ROW,
    plamo.ROW,
    react.ROW,
    named.ROW,
    elements.ROW,
)
"""Every dialect. If two openers match at one place, the earlier row's wins."""


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns)))})"


MARKUP = _any_of(row.markers for row in TABLE)
TOOL_NAME = (
    _any_of(row.before_name for row in TABLE)
    + rf"(?:functions\.)?(\w[\w.-]{{0,127}}?)(?={_any_of(row.after_name for row in TABLE)}|[^\w.-])"
)
"""Matches a tool's name in any dialect. Its one group is the name."""
CLOSERS = _any_of(row.closers for row in TABLE)
TRAILERS = _any_of(row.trailers for row in TABLE)
SPEECH = _any_of(row.speech for row in TABLE)

AFTER_CALL = re.compile(rf"(?>{CLOSING}|{CLOSERS}|{TRAILERS})*+")
"""Matches what may follow a call without saying anything, such as closing tags."""

_CLOSED = re.compile(rf"{CLOSERS}|{END_TOKEN}|[}})]\s*+\]?\s*+\Z")


def is_cut_off(text: str, start: int) -> bool:
    """Tells whether nothing closes the markup that begins at `start`."""
    return _CLOSED.search(text, start) is None


def only_markup(text: str) -> bool:
    """Tells whether the text is only closing tags, with nothing before them."""
    return "<" in text and AFTER_CALL.fullmatch(text) is not None
