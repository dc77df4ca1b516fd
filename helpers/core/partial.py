"""What a reply that was cut off was going to be. For showing and for steering a retry; never for running."""

import re

from . import dialects
from .calls import stock
from .catalog import Catalog
from .reading.reply import read
from .verdict import Call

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
    """Too little has come to tell, or it opens as an envelope or markup does. A link or other data does not."""
    return _OPENS_AS_CALL.match(text) is not None


def tool(text: str, catalog: Catalog) -> str | None:
    names = (found[1] or found[2] for found in _NAME.finditer(text))
    return next((name for name in names if name in catalog), None)


def answer(text: str, catalog: Catalog) -> str | None:
    if tool(text, catalog) != stock.RESPONSE:
        return None
    whole = _HALF_ESCAPE.sub("", text)
    for ending in ENDINGS:
        call = read(whole + ending, catalog, trust_text=True)
        if isinstance(call, Call) and isinstance(found := stock.answer_of(call), str):
            return found
    # Its quotes or escapes are in doubt too. As it was written is better than nothing.
    return re.split(r"""["']text["']\s*:\s*["']""", whole, maxsplit=1)[-1].replace("\\n", "\n")
