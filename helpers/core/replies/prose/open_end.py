"""Text that may have broken off. Hosts up to v2.6 do not pass on why a model stopped."""

import re

from . import english
from .closing import FENCE, ITEM, SHORT, TAIL

_LONG_SENTENCE = 8
_STOP = r"[.!?…。！？।؟]"
_CLOSERS = r"""["'”’»」)）\]*_`]*+"""
_CLOSED = re.compile(rf"{_STOP}{_CLOSERS}\s*+\Z")
_SENTENCE_END = re.compile(rf"(?<=[^\W\d]|[)`*])[.!?]{_CLOSERS}\s|[。！？।]")
_LEADS_ON = re.compile(
    r"(?:[,，、（\[—]|(?<!:)\(|\s[$€£]|\w [-–&+=]|\b[a-z]{2,}-|[^\W\d] ?(?:\.\.\.|…)|\b(?:e\.g|i\.e)\.)\Z"
)
_EMPTY_ITEM = re.compile(r"\s*+(?:[-*+•]|\d++[.)]|#++)\Z")
_CODE = re.compile(r"`[^`]*+`")
_PAIRS = (("(（", ")）"), ("¿", "?"), ("«", "»"), ("「", "」"))
_OPENS_QUOTE = re.compile(r'[\s*]?"\w')
_VALUE = re.compile(r"(?:(?<!\S)\S*?(?:[/\\@\d_=]|\w\.\w)[!-~]*+|(?:: \S++(?: \S++){0,2}|：.{1,12})|\W)\Z")


def in_fence(text: str) -> bool:
    """Tells whether the text ends inside a fenced block of code."""
    return len(FENCE.findall(text)) % 2 == 1 and not text.endswith(("```", "~~~"))


def with_fence_closed(text: str) -> str:
    marks = re.findall(r"(?m)^[ \t]*+(?:`{3,}+|~{3,}+)", text)
    return f"{text}\n{marks[-1]}" if marks and in_fence(text.rstrip()) else text


def in_last_line(text: str) -> bool:
    """Tells whether the text seems to break off in its last line."""
    *earlier, line = [each.rstrip() for each in text[-TAIL:].splitlines() if each.strip()] or [""]
    before = earlier[-1] if earlier else ""
    if _LEADS_ON.search(line[-20:]) or (earlier and _EMPTY_ITEM.match(line)):
        return True
    if _CLOSED.search(line[-20:]) or FENCE.match(line):
        return False
    if line.startswith("|") and before.startswith("|"):
        return before.endswith("|") and (not line.endswith("|") or line.count("|") < before.count("|"))
    if _has_open_pair(line):
        return True
    dangles = english.DANGLING.search(line) is not None and english.is_english(text[-SHORT:])
    return dangles or _lacks_its_stop(line, before, is_long=len(text) > SHORT)


def _has_open_pair(line: str) -> bool:
    prose = _CODE.sub("", line).removesuffix(":(")
    is_odd = "`" in prose or (prose.count("**") % 2 == 1 and " ** " not in prose)
    is_quoting = prose.count('"') % 2 == 1 and _OPENS_QUOTE.match(prose, max(prose.rfind('"') - 1, 0))
    surplus = (sum(map(prose.count, opens)) - sum(map(prose.count, closes)) for opens, closes in _PAIRS)
    return bool(is_odd or is_quoting) or max(surplus) > 0


def _lacks_its_stop(line: str, before: str, is_long: bool) -> bool:
    """Tells whether the line should end in a full stop, and does not.

    Many lines need none: an item among others that have none, a value, a name, or a few words alone.
    """
    item = ITEM.match(line)
    *closed, last = _SENTENCE_END.split(line[item.end() if item else 0 :])
    words = last.split()
    if not words or _VALUE.search(last[-200:]):
        return False
    if item:
        is_alone = before.endswith((":", "：")) and not ITEM.match(before) and line.startswith("1")
        return bool(closed or is_alone or (ITEM.match(before) and _CLOSED.search(before[-20:])))
    if is_long:
        # A name under a greeting needs no stop, and nor does a short line after another that has none.
        begins_paragraph = not before or before.startswith("#") or FENCE.match(before) or ITEM.match(before)
        return bool(closed or _CLOSED.search(before[-20:]) or begins_paragraph or len(last) > 40)
    if words[-1].isupper() or (words[-1].istitle() and not closed):
        return False
    return bool(closed or _CLOSED.search(before[-20:])) or len(words) >= _LONG_SENTENCE
