"""Give a patched text the line ends and the byte order mark that its file had. The editor keeps neither."""

import re
from collections import Counter

_LINE = re.compile(r"([^\r\n]*+)(\r\n|[\r\n]|\Z)")
_MARK = "\ufeff"


def as_before(before: str, patched: str) -> str:
    """A line that was there keeps its own end, and a new one gets the end that most lines have."""
    if before.startswith(_MARK) and not patched.startswith(_MARK):
        patched = _MARK + patched.replace(f"\n{_MARK}", "\n", 1)
    if "\r" not in before:
        return patched
    if before.count("\r\n") == before.count("\r") == before.count("\n"):
        return patched.replace("\r\n", "\n").replace("\n", "\r\n")
    old, new = _LINE.findall(before), _LINE.findall(patched)
    start, tail = _equal_lines(old, new), _equal_lines(old[::-1], new[::-1])
    [(usual, _)] = Counter(end for _, end in old if end).most_common(1)
    between = dict(old[start : len(old) - tail])

    def end_of(place: int, line: str) -> str:
        if place < start:
            return str(old[place][1])
        return str(old[place - len(new)][1] if place >= len(new) - tail else between.get(line, ""))

    return "".join(line + (end and (end_of(place, line) or usual)) for place, (line, end) in enumerate(new))


def _equal_lines(one: list[tuple[str, str]], other: list[tuple[str, str]]) -> int:
    """Counts the lines with which both begin."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a[0] != b[0]), min(len(one), len(other)))
