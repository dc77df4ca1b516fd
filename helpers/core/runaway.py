"""The released name of `loops.runaway_stream`."""

from .loops.runaway_stream import (
    BLOCK_COPIES,
    FAR_COPIES,
    FAR_SPAN,
    IDENTICAL_LINES,
    MAX_CLOSING_TAGS,
    SHORT_LENGTH,
    SHORT_LINES,
    SHORT_VALUES,
    LineWatch,
    Watch,
    find,
    in_output,
)

__all__ = [
    "BLOCK_COPIES",
    "FAR_COPIES",
    "FAR_SPAN",
    "IDENTICAL_LINES",
    "MAX_CLOSING_TAGS",
    "SHORT_LENGTH",
    "SHORT_LINES",
    "SHORT_VALUES",
    "LineWatch",
    "Watch",
    "find",
    "in_output",
]
