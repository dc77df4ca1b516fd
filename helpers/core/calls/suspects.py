"""Valid calls whose content looks damaged. The model is asked once; the same call sent again runs."""

import re
from collections.abc import Iterator
from typing import Any

from ..verdict import Call, Cause, Detail, Fault, Refusal
from . import stock

_PATH_KEY = re.compile(r"(?i)(?:^|_|(?<=[a-z])(?=[PFD]))(?:path|file|filename|dir|directory|folder|cwd|attachment)s?$")
_COMMAND_KEYS = ("code", "command", "cmd", "keyboard")
_CONTROL_IN_NAME = re.compile(r"[\t\b\f\r\n][\w.-]")
_STEP = r"[\t\b\f\r][a-z][\w.-]++"
_PATH_IN_COMMAND = re.compile(
    rf"""(?:\A|[ "'=(])(?:[C-Hcd]:{_STEP} | [C-H]:\n[a-z][\w.-]*+(?:$|[\t\b\f\r"'])
                        | (?:[A-Za-z]:|\.){_STEP}(?:{_STEP}|(?<=[a-z])\n[a-z]+\b(?![ =(:])))""",
    re.X,
)


def question(call: Call) -> Refusal | None:
    for tool, args in stock.calls_inside(call.name, call.args) or [(call.name, call.args)]:
        for key, text in _texts(args):
            if _swallowed_path(key, text):
                detail = Detail(Fault.SWALLOWED_PATH, {"tool": tool, "argument": key})
                return Refusal(Cause.BACKSLASH, call=call, detail=detail)
    return None


def _swallowed_path(key: str, text: str) -> bool:
    r"""`C:\temp\new` is valid JSON, and decodes to a tab and a line break."""
    if _PATH_KEY.search(key):
        return _CONTROL_IN_NAME.search(text.lstrip("\r\n")) is not None
    return key in _COMMAND_KEYS and _PATH_IN_COMMAND.search(text) is not None


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text, with the nearest key above it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _texts(item, inner)
