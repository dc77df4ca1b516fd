"""The tool's bare name, then its arguments. GLM-4 writes the first form.

NAME
{...}              or      NAME({...})      or      NAME: {...}
"""

import re

from ...catalog import Catalog, arguments_of, base_name
from ...verdict import Cause, Misread
from ..json.json_reader import Reading
from ..json.syntax import SPACE, end_of
from .common import json_arguments
from .row import Dialect

_NAME = r"[A-Za-z_][\w.-]{0,127}+(?::\w++)?"
_BEFORE_OBJECT = r"""(?=\s*+(?:```(?:json)?\s*+)?\{\s*+(?:["'}]|\Z))"""
OPENER = rf"^[ \t]*+{_NAME}(?:\((?=\s*+\{{)|:?{_BEFORE_OBJECT})"

_HEAD = re.compile(rf"""\s*+({_NAME})[(:]?\s*+(?:```(?:json)?\s*+)?(?:\{{\s*+["']?(\w*))?""")


def applies(text: str, start: int, catalog: Catalog, after_prose: bool) -> bool:
    """Tells whether a word before an object names a tool, since that is also how data is labelled."""
    head = _HEAD.match(text, start)
    if not head:
        return False
    name, first_key = head[1], head[2]
    if first_key in arguments_of(catalog, name):
        return True
    is_everyday_word = "_" not in name and "." not in name
    if base_name(name, catalog) in catalog:
        return not (after_prose and is_everyday_word)
    # A tool that the model made up is an attempt at a call too.
    return not after_prose and "_" in name and name.isidentifier() and not text.startswith(":", head.end(1))


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    in_parentheses = opener.endswith("(")
    reading = json_arguments(text, pos, opener.strip(" \t(:"), catalog, closer=")" if in_parentheses else "")
    end = end_of(SPACE, text, reading.end)
    if not in_parentheses:
        return reading
    if not text.startswith(")", end):
        raise Misread(Cause.CUT_OFF if end == len(text) else Cause.UNREADABLE)
    return Reading(reading.value, end + 1, reading.fixes)


ROW = Dialect("named", OPENER, read, applies, before_name=rf"^(?={_NAME}(?:[(:]?\s*+\{{|\r?\n))")
