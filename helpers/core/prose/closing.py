"""The sentences with which a text closes, without what it only quotes."""

import re
from dataclasses import dataclass

TAIL = 1500
SHORT = 400
_THING = "X"
"""Stands for code, an address or a quotation, whose words are not the writer's own."""

FENCE = re.compile(r"^[ \t]*+(?:```|~~~)(.*)", re.M)
ITEM = re.compile(r"[ \t]*+(?:[-*+•]|\d++[.)])(?:[ \t]++|\Z)")
_SHELLS = ("", "bash", "sh", "shell", "console", "terminal", "zsh", "powershell", "cmd")
_NOT_PROSE = re.compile(rf"{ITEM.pattern}|[ \t]*+[|>#]|[ \t]{{2}}|\W*+\Z")
_QUOTED = re.compile(
    r"""`[^`\n]*+`|"[^"\n]*+"|“[^”\n]*+”|«[^»\n]*+»|「[^」\n]*+」|(?<!\S)\S*?(?:://|[/\\]\w)\S*(?<![.,:!?])"""
)
_DECORATION = re.compile(r"[*_~\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")


@dataclass(frozen=True)
class Closing:
    sentences: list[str]
    is_whole: bool
    """They are all the prose of a short text."""
    leads_in: bool
    """A list, a table or a block that is no command follows them."""


def of(text: str) -> Closing:
    """The last paragraph of prose, or all the prose of a short text."""
    lines, leads_in = _outside_fences(text[-TAIL * 20 :]), False
    while lines and _NOT_PROSE.match(lines[-1]):
        line = lines.pop()
        leads_in |= line == "```" or any(map(str.isalnum, line))
    prose = "\n".join(line for line in lines[-TAIL:] if not line.strip() or not _NOT_PROSE.match(line))[-TAIL:]
    is_whole = len(text) <= SHORT or (sum(map(len, lines)) <= SHORT and not leads_in)
    own_words = _DECORATION.sub("", _QUOTED.sub(_THING, prose if is_whole else prose.rpartition("\n\n")[2]))
    sentences = [each.strip() for each in _SENTENCE_END.split(own_words.replace("’", "'")) if each.strip()]
    return Closing(sentences, is_whole, leads_in)


def _outside_fences(text: str) -> list[str]:
    """Each block becomes a bare fence; a command, which may stand for a call, an empty line."""
    parts = FENCE.split(text)
    # Counted from the end, since the text may begin inside a block.
    parts = parts[(len(parts) - 1) % 4 :]
    marks = ["" if info.strip() in _SHELLS else "```" for info in parts[1::4]]
    return "".join(f"{prose}{mark}" for prose, mark in zip(parts[::4], [*marks, ""], strict=True)).splitlines()
