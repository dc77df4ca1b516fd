"""Loops in a finished call: is one of its arguments a repetition rather than content?"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from . import runaway
from .loops import data_shapes, stale_text
from .loops.periodic_text import LineRuns, Loop, phrase_loop
from .work import batches, stock

MIN_CHARACTERS = 200
MIN_LINES = 12
COPIES = 18
MIN_COVERAGE = 0.6


@dataclass(frozen=True)
class Finding:
    """An argument that loops. `argument` is its path, such as `edits.0.content`."""

    argument: str
    text: str
    loop: Loop
    tool: str = ""
    args: dict[str, Any] = field(default_factory=dict)
    """The arguments of the call that holds the loop, which may be a call inside a batch."""


def in_call(tool: str, args: dict[str, Any], exempt: Collection[str]) -> Finding | None:
    """Returns the first argument of the call that loops, if any. Calls to `exempt` tools are not looked at."""
    if tool in exempt:
        return None
    if calls := batches.calls_inside(tool, args):
        return next(filter(None, (in_call(name, inner, exempt) for name, inner in calls)), None)
    for path, text in _strings(args):
        # An answer is only read, so it may hold any list that the stream would let through.
        if (loop := in_argument(text)) and (tool != stock.RESPONSE or runaway.find(text)):
            return Finding(path, text, loop, tool, args)
    return None


def in_argument(text: str) -> Loop | None:
    """Returns the loop in one argument's text, if any. Data such as a table may repeat itself, and is no loop."""
    if len(text) < MIN_CHARACTERS:
        return None
    lines = [line for raw in text.split("\n") if (line := raw.strip())]
    if data_shapes.is_left_open(text) and (loop := _last_run(lines)):
        return loop
    phrases = (phrase_loop(line) for line in lines if len(line) >= MIN_CHARACTERS)
    loop = _line_loop(lines) or next(filter(None, phrases), None) or stale_text.in_lines(lines)
    return None if loop is None or data_shapes.of_text(text, lines) else loop


def _line_loop(lines: list[str]) -> Loop | None:
    if len(lines) < MIN_LINES:
        return None
    for size, length, block in _runs(lines):
        if (size == 1 or length >= MIN_COVERAGE * len(lines)) and not data_shapes.of_lines(block * 3):
            return _loop(length, block)
    return None


def _last_run(lines: list[str]) -> Loop | None:
    """Returns the run of repeated lines that lasts to the end of the text, if any.

    The last line is left out, since the text may break off in it.
    """
    whole = lines[:-1]
    return next((_loop(length, block) for size, length, block in _runs(whole) if block == whole[-size:]), None)


def _loop(length: int, block: list[str]) -> Loop:
    copies, unit = length // len(block), "\n".join(block)
    return Loop("identical_run" if len(block) == 1 else "periodic_repeat", copies, unit, copies * (len(unit) + 1))


def _runs(lines: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yields each run of enough copies as it ends: the lines in its block, the lines in the run, and the block."""
    runs = LineRuns()
    for index, line in enumerate([*lines, ""]):
        before = runs.matched
        runs.add(line)
        for size, matched in before.items():
            if matched >= size * (COPIES - 1) and size not in runs.matched:
                yield size, matched + size, lines[index - size : index]


def _strings(args: dict[str, Any]) -> Iterator[tuple[str, str]]:
    pending = list(reversed(args.items()))
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield path, value
        elif isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending.extend((f"{path}.{key}"[:200], child) for key, child in children)
