"""Strings between triple quotes, backticks or smart quotes. The delimiter never ends up in the value."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from ...verdict import Cause, Misread
from .quotes import Next, is_escaped

_OPENER = re.compile(r"""(["'])\1\1(?!\1)|`++|“""")
_JOINED = re.compile(r"""\s*+(?:\+|,?\s*+["'`])""")
_MEMBER = re.compile(r"""["'`”“]\s*+,\s*+["'“]?(\w++)["'”]?\s*+:""")


@dataclass(frozen=True)
class Delimiters:
    opener: str
    closer: str

    def end(
        self, text: str, start: int, follows: Callable[[int], Next | None] | None, keys: Collection[str]
    ) -> int | None:
        """Returns where the closer starts, or None if the text ends first.

        Delimiters inside the value must pair up, or it raises Misread.
        """
        depth, mark = 0, self.closer[0]
        for found in re.compile(f"{self.closer}(?!{mark})|{self.opener}").finditer(text, start):
            # In a run of quotes, the closer is the last three.
            pos = found.start()
            while len(self.closer) > 1 and text.startswith(self.closer, pos + 1):
                pos += 1
            if is_escaped(text, pos):
                continue
            closes = found[0] == self.closer
            after = follows(pos + len(self.closer)) if follows else Next.END
            if closes and not depth and after:
                inner = self.closer in text[start:pos]
                if (inner and after not in (Next.KNOWN_KEY, Next.END)) or holds_member(text[start:pos], keys):
                    raise Misread(Cause.AMBIGUOUS)
                return pos
            if closes and not depth and (self.opener != self.closer or _JOINED.match(text, pos + len(self.closer))):
                raise Misread(Cause.AMBIGUOUS)
            depth += -1 if closes and depth else 1
        if self.closer in text[start:]:
            raise Misread(Cause.AMBIGUOUS)
        return None


def at(text: str, pos: int) -> Delimiters | None:
    """Returns the delimiters of the string that opens at `pos`, or None if it opens with an ordinary quote."""
    found = _OPENER.match(text, pos)
    if found and found[0].startswith("``"):
        # A code fence in place of a string: whether its language and line breaks are content is anyone's guess.
        raise Misread(Cause.AMBIGUOUS)
    return Delimiters(found[0], "”" if found[0] == "“" else found[0]) if found else None


def holds_member(value: str, keys: Collection[str]) -> bool:
    """Tells whether the value runs on into another argument of the call."""
    return any(found[1] in keys for found in _MEMBER.finditer(value))
