"""Strict JSON, with the checks that json.loads leaves out."""

import json
import math
from typing import Any

from ...verdict import MAX_DEPTH, Cause, Misread

NAME_KEYS = ("tool_name", "tool", "name")
ARGS_KEYS = ("tool_args", "args", "arguments", "parameters")
NOTE_KEYS = ("thoughts", "headline")
ENVELOPE_KEYS = frozenset(NAME_KEYS + ARGS_KEYS + NOTE_KEYS)


def put(members: dict[str, Any], key: str, value: Any) -> None:
    """Adds a member to an object. Raises Misread if its key already has another value, which makes two readings."""
    if key in members and members[key] != value and key not in NOTE_KEYS:
        raise Misread(Cause.SEVERAL if key in ("tool_name", "tool_args") else Cause.AMBIGUOUS)
    members[key] = value


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for key, value in pairs:
            put(members, key, value)
    return members


def finite(token: str) -> float:
    number = float(token)
    if not math.isfinite(number):
        raise ValueError(f"{token} is not a JSON number")
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_members, parse_float=finite, parse_constant=finite)


def loads(text: str) -> Any:
    """Parses strict JSON. Raises ValueError if the text is not JSON, and Misread if it is JSON that we refuse."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise Misread(Cause.TOO_DEEP) from None
    check_depth(value)
    return value


def parsed(text: str) -> object:
    """Returns what json.loads alone makes of the text, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
    if level:
        raise Misread(Cause.TOO_DEEP)
