"""Guesses what a cut-off reply was going to be. The guess is shown or steers a retry, and is never run."""

import re

from ..catalog import Catalog
from ..verdict import Call
from ..work import stock
from . import dialects
from .reading import read

_NAME = re.compile(rf"""["'](?:tool_name|tool|name)["']\s*:\s*["'](\w[\w.-]*)["':]|{dialects.TOOL_NAME}""", re.M)
_HALF_ESCAPE = re.compile(
    r"""(?:\\u[dD][89abAB]\w\w)?(?<!\\)\\(?:u\w{0,3})?\Z|\\u[dD][89abAB]\w\w\Z|(?<!\\)"[\s}]*+\Z"""
)
ENDINGS = ('"}}', "</parameter></function>", "</parameter></invoke>", "</arg_value></tool_call>")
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


def answer(text: str, catalog: Catalog) -> str | None:
    """Returns the text so far of a cut-off call to `response`, or None for any other reply."""
    if tool(text, catalog) != stock.RESPONSE:
        return None
    whole = _HALF_ESCAPE.sub("", text)
    for ending in ENDINGS:
        call = read(whole + ending, catalog, trust_text=True)
        if isinstance(call, Call) and isinstance(found := stock.answer_of(call), str):
            return found
    # The answer's quotes or escapes are in doubt too. Showing it as it was written is better than showing nothing.
    return re.split(r"""["']text["']\s*:\s*["']""", whole, maxsplit=1)[-1].replace("\\n", "\n")
