"""The measure that the loop detectors share: text that repeats by lines or within one line, found in linear time."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

MAX_BLOCK_LINES = 20
MAX_PHRASE = 400
PHRASE_COPIES = 18
PHRASE_SPAN = 200
_PROBE = 24

_VALUE_WORDS = re.compile(r"(?i)\b(?:[0-9a-f]{2}|0x\w+|nan|null|none|nil|true|false|inf|na|nbsp)\b|\\[ntr]")
_WORD = re.compile(r"[^\W\d_]{2,}|\bI\b")
_STRUCTURE = re.compile(r"""[<>{}\[\]|=\t]|["'],|,\S""")


@dataclass(frozen=True)
class Loop:
    criterion: str
    copies: int
    unit: str
    """The line, block or phrase that repeats."""
    span: int
    """The characters that the copies take up."""

    def measurements(self) -> dict[str, int]:
        return {"copies": self.copies, "block_lines": self.unit.count("\n") + 1, "characters": self.span}

    def describe(self) -> str:
        lines = self.measurements()["block_lines"]
        if self.criterion == "phrase_loop":
            unit = "a phrase"
        elif self.criterion == "shuffled":
            unit = f"{lines} sentences, in any order, about"
        elif lines == 1:
            unit = "one line"
        else:
            unit = f"a block of {lines} lines"
        return f"repeats {unit} {self.copies} times"


class LineRuns:
    """Counts, for each block length, how many of the latest lines equal the line that far back.

    After the lines A, B, A, B, A, `matched` is `{2: 3}`.
    """

    def __init__(self) -> None:
        self.recent: deque[str] = deque(maxlen=MAX_BLOCK_LINES)
        self.matched: dict[int, int] = {}

    def add(self, line: str) -> None:
        if line in self.recent:
            before = self.matched
            self.matched = {
                size: before.get(size, 0) + 1 for size, old in enumerate(reversed(self.recent), 1) if old == line
            }
        elif self.matched:
            self.matched = {}
        self.recent.append(line)

    def block(self, size: int) -> list[str]:
        return list(self.recent)[-size:]


def is_phrase(unit: str) -> bool:
    """Tells whether the unit is made of words, and not of the zeros, hex pairs and cells that data repeats."""
    if _STRUCTURE.search(unit + unit[:1]):
        return False
    words = _WORD.findall(_VALUE_WORDS.sub("", unit * 2)[len(unit) // 2 :])
    letters = sum(character.isalpha() for character in unit)
    return bool(words) and letters * 2 >= len(unit) and (" " in unit or (not unit.isascii() and len(unit) > 1))


def phrase_loop(line: str, min_span: int = PHRASE_SPAN, counts: Callable[[str], bool] = is_phrase) -> Loop | None:
    """Returns the loop of a phrase that repeats within one line, if any.

    The line is probed often enough that no loop of `min_span` can lie between two probes. `counts` tells whether a
    repeated unit counts as a loop.
    """
    stride = min_span // 2
    anchor = floor = 0
    while anchor + _PROBE < len(line):
        again = line.find(line[anchor : anchor + _PROBE], anchor + 1, anchor + MAX_PHRASE + _PROBE)
        step = stride
        if again > 0:
            period = again - anchor
            start, end = _extent(line, anchor, period, floor)
            copies, unit = (end - start) // period, line[start : start + period]
            if copies >= PHRASE_COPIES and end - start >= min_span and counts(unit):
                return Loop("phrase_loop", copies, unit.strip(), end - start)
            if copies >= PHRASE_COPIES:
                step, floor = max(stride, end - anchor), end - period
        anchor += step
    return None


def _extent(line: str, anchor: int, period: int, floor: int) -> tuple[int, int]:
    """Returns the start and the end of the stretch around `anchor` that repeats every `period` characters."""
    start, end = anchor, anchor + period
    for width in (4096, 64, 1):
        while start - width >= floor and line[start - width : start] == line[start - width + period : start + period]:
            start -= width
        while end + width <= len(line) and line[end : end + width] == line[end - period : end - period + width]:
            end += width
    return start, end
