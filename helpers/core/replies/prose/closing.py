"""The sentences with which a text closes, without what it only quotes."""

import re
from dataclasses import dataclass

TAIL = 1500
SHORT = 400
_LINE = 60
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
    is_brief: bool
    """The text is short, or its last paragraph is a few words."""
    leads_in: bool
    """A list, a table or a block that is no command follows the sentences."""


def of(text: str) -> Closing:
    """Returns the sentences that close the text.

    They are its last paragraph of prose or, in a short text, all that follows its last list or block.
    """
    lines, leads_in = _outside_fences(text[-TAIL * 20 :]), False
    while lines and _NOT_PROSE.match(lines[-1]):
        leads_in |= _is_content(lines.pop())
    start = max((number + 1 for number, line in enumerate(lines) if _is_content(line)), default=0)
    is_short = len(text) <= SHORT or (not start and sum(map(len, lines)) <= SHORT)
    prose = "\n".join(lines[start:])[-TAIL:]
    if not is_short:
        prose = prose.rpartition("\n\n")[2]
    own_words = _DECORATION.sub("", _QUOTED.sub(_THING, prose)).replace("’", "'")
    sentences = [each.strip() for each in _SENTENCE_END.split(own_words) if each.strip()]
    return Closing(sentences, not leads_in and (is_short or len(prose.encode("utf-8", "replace")) <= _LINE), leads_in)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(")").endswith(("?", "？", "؟"))


def _is_content(line: str) -> bool:
    """Tells whether the line is a block of code, or a part of a list, a table or the like that has words in it."""
    return line == "```" or bool(_NOT_PROSE.match(line) and any(map(str.isalnum, line)))


def _outside_fences(text: str) -> list[str]:
    """Returns the lines of the text, with each fenced block reduced to one bare fence.

    A block with a shell command becomes an empty line instead, since it may stand for a call.
    """
    parts = FENCE.split(text)
    # Counted from the end, since the text may begin inside a block.
    parts = parts[(len(parts) - 1) % 4 :]
    marks = ["" if info.strip() in _SHELLS else "```" for info in parts[1::4]]
    return "".join(f"{prose}{mark}" for prose, mark in zip(parts[::4], [*marks, ""], strict=True)).splitlines()
