"""Show the model the way after a patch whose old text is not in its file exactly once."""

import itertools
import re
from collections.abc import Callable

from . import nearest

MAX_SHOWN = 1500
"""The most characters of the file in one hint."""
_MAX_PLACES, _MAX_CONTEXT = 3, 4


def hint(text: str, wanted: str, prompt: Callable[..., str]) -> str:
    """Returns the words for the model. `prompt` fills in a prompt by its name. The patch is never applied for it."""
    if text.count(wanted) > 1:
        places = (prompt("miss.place", line=each.line, lines=each.text) for each in _places(text, wanted))
        return prompt("miss.several", places="\n".join(places))
    if not (match := nearest.find(text, wanted)):
        return prompt("miss.nothing_near")
    if len(match.text) > MAX_SHOWN:
        return prompt("miss.too_long", first=match.line, last=match.line + match.text.count("\n"))
    difference = _white_space_difference(match.text, wanted)
    differs = f" {prompt(f'miss.differs.{difference}')}" if difference else ""
    return prompt("miss.nearest", line=match.line, lines=match.text, differs=differs)


def _places(text: str, wanted: str) -> list[nearest.Match]:
    """Returns the first places of the wanted text, each with enough lines around it to stand only once in the file."""
    lines, found = text.split("\n"), []
    for place in itertools.islice(re.finditer(re.escape(wanted), text), _MAX_PLACES):
        first = text.count("\n", 0, place.start())
        end = first + wanted.rstrip("\n").count("\n") + 1
        spans = [(max(0, first - up), end + down) for down in range(_MAX_CONTEXT) for up in range(_MAX_CONTEXT)]
        texts = ("\n".join(lines[start:stop]) for start, stop in sorted(spans, key=lambda span: span[1] - span[0]))
        shown = next((each for each in texts if text.count(each) == 1), "\n".join(lines[first:end]))
        found.append(nearest.Match(first + 1, shown[: MAX_SHOWN // _MAX_PLACES]))
    return found


def _white_space_difference(found: str, wanted: str) -> str:
    """Names the way in which the texts differ, or returns "" if it is in more than white space."""
    if "".join(wanted.split()) not in "".join(found.split()):
        return ""
    if ("\t" in found) != ("\t" in wanted):
        return "tabs"
    lines = [text.strip("\n").split("\n") for text in (found, wanted)]
    if len(lines[0]) != len(lines[1]) or "\r" in wanted:
        return "line_breaks"
    is_indentation = all(one.lstrip() == other.lstrip() for one, other in zip(*lines, strict=True))
    return "indentation" if is_indentation else "spaces"
