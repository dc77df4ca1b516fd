"""An answer broke off, and the model has sent more text. That may be the whole answer again, or only the rest."""

from . import open_end

_OPENING = 20


def after(begun: str, more: str) -> str | None:
    """Returns both texts as one, or None if `more` starts over and so needs nothing before it."""
    opening = "".join(begun.split())[:_OPENING]
    if opening in "".join(more.split())[: 10 * _OPENING]:
        return None
    begun, more = begun.rstrip(), more.strip("\r\n")
    if open_end.in_fence(begun) and not open_end.in_fence(f"{begun}\n{more}"):
        return f"{begun}\n{more}"
    return f"{open_end.with_fence_closed(begun)}\n\n{more.lstrip()}"


def opens_midway(text: str) -> bool:
    """Tells whether the text seems to start in the middle of a sentence."""
    first = text.lstrip()[:1]
    return first.islower() or first in ",;.)"
