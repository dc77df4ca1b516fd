"""Guesses what a cut-off reply was going to be. The guess is shown or steers a retry, and is never run."""

import re
from collections.abc import Sequence

from ..catalog import Catalog
from ..verdict import Call, Cause, Refusal
from ..work import stock
from . import dialects
from .calls import fitting
from .reading import calls_in, read

_NAME = re.compile(rf"""["'](?:tool_name|tool|name)["']\s*:\s*["'](\w[\w.-]*)["':]|{dialects.TOOL_NAME}""", re.M)
_HALF_ESCAPE = re.compile(
    r"""(?:\\u[dD][89abAB]\w\w)?(?<!\\)\\(?:u\w{0,3})?\Z|\\u[dD][89abAB]\w\w\Z|(?<!\\)"[\s}]*+\Z"""
)
ENDINGS = ('"}}', "</parameter></function>", "</parameter></invoke>", "</arg_value></tool_call>")
_TOO_SHORT_TO_FIND = 20
_HELD_A_CALL = (Cause.UNREADABLE, Cause.AMBIGUOUS, Cause.BACKSLASH, Cause.SEVERAL, Cause.NO_KEY, Cause.OWN_RESULT)
"""A reply that is refused for one of these tried to make a call, even if no tool can be named."""
_OPENS_AS_CALL = re.compile(
    r"""\s*+(?:(?:```|~~~)\w*+\s*+)?
    (?: \Z | <(?!https?:) | \[(?:[A-Z_]{4}|[^\]\n]*+\]?\Z|\w++\() | (?:\[\s*+)?\{(?:[^,]*+\Z
        | \W*+(?i:thought|headline|tool|function|arg|param|action|input|reasoning)) )""",
    re.X,
)


def may_open_call(text: str) -> bool:
    """Tells whether the text may be the start of a call.

    It may if too little has come to tell, or if it opens as an envelope or markup does. A link or other data does not.
    """
    return _OPENS_AS_CALL.match(text) is not None


def tool(text: str, catalog: Catalog) -> str | None:
    """Returns the first known tool that the text names as a call would, if any."""
    names = (found[1] or found[2] for found in _NAME.finditer(text))
    return next((name for name in names if name in catalog), None)


def call(text: str, catalog: Catalog) -> Call | None:
    """Returns the call as far as it has come, if it was cut off inside a text."""
    whole = _HALF_ESCAPE.sub("", text)
    closed = (read(whole + ending, catalog, trust_text=True) for ending in ENDINGS)
    return next((each for each in closed if isinstance(each, Call)), None)


def answer(text: str, catalog: Catalog) -> str | None:
    """Returns the text so far of a cut-off call to `response`, or None for any other reply."""
    if tool(text, catalog) != stock.RESPONSE:
        return None
    if (begun := call(text, catalog)) and isinstance(found := stock.answer_of(begun), str):
        return found
    # The answer's quotes or escapes are in doubt too. Showing it as it was written is better than showing nothing.
    return re.split(r"""["']text["']\s*:\s*["']""", _HALF_ESCAPE.sub("", text), maxsplit=1)[-1].replace("\\n", "\n")


def calls_tried(text: str, refusal: Refusal, catalog: Catalog) -> list[Call]:
    """Returns what a refused reply was to do, as far as that is known. An attempt at an answer is no call.

    A call that could not be read has no arguments, and perhaps no name.
    """
    calls = calls_in(text, catalog) if refusal.cause == Cause.SEVERAL else list(filter(None, [refusal.call]))
    example = refusal.detail and refusal.detail.example
    if refusal.cause == Cause.UNFINISHED or (example and example.name == stock.RESPONSE):
        return []
    if not calls and refusal.cause in (Cause.CUT_OFF, Cause.FILTERED):
        calls = list(filter(None, [call(text, catalog)]))
    if not calls and ((name := tool(text, catalog)) or refusal.cause in _HELD_A_CALL):
        return [Call(name or "", {})]
    return [fitting.action_of(each, catalog).call for each in calls]


def unrepeated(parts: Sequence[str], last: str) -> list[str]:
    """Returns those parts of an answer that no later one holds whole, as it does if the model starts again."""
    texts = ["".join(each.split()) for each in (*parts, last)]
    return [
        part
        for place, (part, own) in enumerate(zip(parts, texts, strict=False))
        if not any(
            later.startswith(own) or (len(own) > _TOO_SHORT_TO_FIND and own in later) for later in texts[place + 1 :]
        )
    ]
