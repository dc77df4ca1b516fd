"""Find where a text stops bringing anything new, whatever form its repetition takes."""

import re

from .periodic_text import Loop

KEPT = 3000
"""So much of a repetition is still shown. Somebody may have asked for a line a hundred times."""
_BLOCK, _STRETCH, _MIN_NEW = 500, 16, 0.05
STALE_SPAN, STALE_COPIES = 1200, 10
"""Sentences are a loop once so many characters bring no new one, and hold each so many times on average."""
_SENTENCE_END = re.compile(r"(?<=[.!?])[ ]++|(?<=[。！？])")
_WORDS = re.compile(r"""[-*•]?[ ]?[^\W\d_][^<>{}\[\]|=\t;\\]{1,400}(?<=[.!?。！？])""")


class SentenceWatch:
    """Measures how much text has come since the last new sentence. The order of the old ones does not matter.

    A sentence with a number of its own, as in a rota, is new. So is any line that is no sentence, such as a heading.
    """

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._stale: set[str] = set()
        self._count = self._span = 0
        self._open = ""

    def add(self, text: str, ends_line: bool = True) -> Loop | None:
        *sentences, self._open = _SENTENCE_END.split(self._open[-1000:] + text)
        if ends_line:
            sentences, self._open = [*sentences, self._open], ""
        for sentence in filter(None, map(str.strip, sentences)):
            if sentence not in self._seen or not _WORDS.fullmatch(sentence):
                self._seen.add(sentence)
                self._stale, self._count, self._span = set(), 0, 0
                continue
            self._stale.add(sentence)
            self._count, self._span = self._count + 1, self._span + len(sentence) + 1
            # One sentence alone has rules of its own.
            if self._span >= STALE_SPAN and self._count >= STALE_COPIES * len(self._stale) > STALE_COPIES:
                return Loop("shuffled", self._count // len(self._stale), "\n".join(sorted(self._stale)), self._span)
        return None


def in_lines(lines: list[str]) -> Loop | None:
    watch = SentenceWatch()
    return next(filter(None, map(watch.add, lines)), None)


def without_repetition(text: str) -> list[str]:
    """Returns the parts of the text that are left when most of each long repetition is taken out.

    The last part is empty if the text repeats itself to its end.
    """
    seen: set[str] = set()
    parts, part_start, last_news = [], 0, 0
    for start in range(0, len(text) - _STRETCH, _BLOCK):
        before = len(seen)
        seen.update(text[place : place + _STRETCH] for place in range(start, min(start + _BLOCK, len(text) - _STRETCH)))
        if len(seen) - before > _MIN_NEW * _BLOCK:
            if start - last_news > 2 * KEPT:
                parts.append(text[part_start : last_news + KEPT])
                part_start = text.rfind("\n", start - _BLOCK, start) + 1 or start
            last_news = start
    parts.append(text[part_start : last_news + KEPT])
    return [*parts, ""] if len(text) > last_news + KEPT else parts
