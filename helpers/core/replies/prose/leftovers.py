"""The model's own tags around an answer, and answers that are nothing but such tags."""

import re
from collections.abc import Sequence

from .. import dialects

_WRAPPED = re.compile(
    r"\s*+(?P<opener><(?P<tag>final(?:_answer)?)>|<\|begin_of_(?P<token>box|solution)\|>)(?P<text>.+?)"
    r"(?:</(?P=tag)>|<\|end_of_(?P=token)\|>|(?(token)|(?!)))\s*+",
    re.S,
)
_SCRAP = re.compile(r"[^\s<>`]{0,40}</[\w:-]{1,40}>[^\s<>`]{0,40}")


def may_have_wrapper(reply: str) -> bool:
    return "<final" in reply or "<|begin_of_" in reply


def unwrapped(answer: str, earlier: Sequence[str] = ()) -> str:
    """Returns the answer without a wrapper around all of it. One that an `earlier` message names may be wanted."""
    found = _WRAPPED.fullmatch(answer)
    if not found or found["opener"] in found["text"] or any(found["opener"] in each for each in earlier):
        return answer
    return found["text"].strip() or answer


def is_debris(answer: str) -> bool:
    """Tells whether the answer is only closing tags, or one word around a tag that it never opened."""
    answer = answer.strip()
    return len(answer) < 500 and (dialects.only_markup(answer) or _SCRAP.fullmatch(answer) is not None)
