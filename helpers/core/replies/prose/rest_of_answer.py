"""An answer broke off, and the model has sent more text. That may be the whole answer again, or only the rest."""

import re

from . import open_end

_OPENING = 20
_WORD = re.compile(r"\w+")


def after(begun: str, more: str) -> str | None:
    """Returns both texts as one, or None if `more` starts over and so needs nothing before it."""
    if _starts_over(begun, more):
        return None
    begun, more = begun.rstrip(), more.strip("\r\n")
    if open_end.in_fence(begun) and not open_end.in_fence(f"{begun}\n{more}"):
        return f"{begun}\n{more}"
    return f"{open_end.with_fence_closed(begun)}\n\n{more.lstrip()}"


def _starts_over(begun: str, more: str) -> bool:
    """Tells whether `more` opens as `begun` does, and has at least half of its words.

    The opening alone is no proof: the rest of a table repeats its head, and each line of a list may start alike.
    """
    opening, words = "".join(begun.split())[:_OPENING], set(_WORD.findall(begun))
    opens_alike = opening in "".join(more.split())[: 10 * _OPENING]
    return opens_alike and 2 * len(words.intersection(_WORD.findall(more))) >= len(words)


def opens_midway(text: str) -> bool:
    """Tells whether the text seems to start in the middle of a sentence."""
    first = text.lstrip()[:1]
    return first.islower() or first in ",;.)"
