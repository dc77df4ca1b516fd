"""Checks that a call which follows a cut-off reply is complete.

It must hold all that was received before the cut, and the value that was cut must have grown.
A weak model ends a value where it was cut, or sends only the rest. `rm -r /srv/cache` would run as `rm -r /srv`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..catalog import Catalog
from ..verdict import Answer, Call, Cause, Detail, Fault, Fix, Refusal, Verdict
from . import partial
from .json import strict
from .reading import read
from .reply import Reply, is_cut_off

_MARK = "\ue000"
"""A character that is put where the cut was, to find that place among the parsed values."""
_OPEN_ESCAPE = re.compile(r"(?:\\u[dD][89abAB]\w\w)?(?:\\+(?:u\w{0,3})?)?\Z")
_JSON_TOKEN = re.compile(r'"(?>[^"\\]|\\.)*+(?P<closed>")?|[{}\[\]]', re.S)
_TAG = re.compile(r"<[^<>]{1,60}>")
_WORD = re.compile(r"\w")

Path = tuple[str | int, ...]


def came_after(verdict: Call | Refusal) -> bool:
    """Tells whether the cut of a reply came after its call, so that the end of the call is no guess."""
    if isinstance(verdict, Call):
        return not verdict.dialect and verdict.fixes.isdisjoint((Fix.QUOTES, Fix.LAST_BRACE))
    return verdict.call is not None or verdict.cause in (Cause.SEVERAL, Cause.TOO_LARGE)


def verdict_after(reply: Reply, verdict: Verdict, catalog: Catalog) -> Verdict:
    """Returns the verdict on a reply that follows a cut, refusing it unless it goes on past the cut.

    Even a refused call is checked, since it might run if it were sent again.
    """
    is_joined = reply.text.startswith(reply.cuts[-1])
    if is_joined and is_cut_off(verdict):
        return verdict
    # Plain text may be a remark, or the middle of a file.
    if isinstance(verdict, Answer) or not _is_proven(reply.cuts, reply.text, catalog):
        return Refusal(Cause.CUT_OFF, detail=Detail(Fault.NOT_CONTINUED, {}))
    if isinstance(verdict, Call) and is_joined:
        return replace(verdict, fixes=verdict.fixes | {Fix.CONTINUED})
    return verdict


def _is_proven(cuts: Sequence[str], text: str, catalog: Catalog) -> bool:
    """Tells whether the reply holds all that came before each cut, and goes on past it.

    `cuts` are what had been received at each cut, and `text` is the joined reply or a fresh one.
    """
    proves = _grows if text.startswith(cuts[-1]) else _is_held_by
    each_added = all(_is_more(later[len(earlier) :]) for earlier, later in pairwise(cuts))
    return each_added and all(proves(cut, text, catalog) for cut in cuts)


def _grows(text: str, joined: str, catalog: Catalog) -> bool:
    """Tells whether a reply that goes on from `text` adds real content after the cut."""
    cut = len(_before_open_escape(text))
    marked = _call(joined[:cut] + _MARK + joined[cut:], catalog)
    for _, value in _values(marked.args if marked else {}):
        if _MARK in value:
            return _is_more(value.partition(_MARK)[2])
    # The cut lay between two values, or in a number.
    rest = _TAG.sub("", joined[len(text) :])
    word = _WORD.search(rest)
    ends_number = text[-1:].isdigit() and not rest[:1].isdigit()
    return word is not None and not ends_number and "]" not in rest[: word.start()]


def _is_held_by(text: str, fresh: str, catalog: Catalog) -> bool:
    """Tells whether a reply that starts again repeats all the arguments in `text`, and goes further."""
    call, begun = _call(fresh, catalog), _received(text, catalog)
    if call is None or begun is None or partial.tool(text, catalog) not in (None, call.name):
        return False
    values, is_open = dict(_values(call.args)), False
    for path, value in begun.items():
        head, mark, _ = value.partition(_MARK)
        now, is_open = values.get(path, ""), is_open or bool(mark)
        if not (now.startswith(head) and _is_more(now[len(head) :]) if mark else now == head):
            return False
    return is_open or not begun or len(values) > len(begun)


def _is_more(added: str) -> bool:
    """Tells whether the added text has a word in it.

    Tags, white space and punctuation may only be closing the value.
    """
    return _WORD.search(_TAG.sub("", added)) is not None


def _received(text: str, catalog: Catalog) -> dict[Path, str] | None:
    """Returns the arguments received so far, with `_MARK` in the one that was cut, or None if they are unreadable."""
    text = _before_open_escape(text)
    if not any(key in text for key in strict.ARGS_KEYS) and partial.tool(text[:-20], catalog) is None:
        return {}
    # A key or a tag that has only begun is no value yet.
    for start in (text, text.rpartition(",")[0], text[: text.rfind("{") + 1]):
        if call := next(filter(None, (_call(closed, catalog) for closed in _closed(start))), None):
            values = dict(_values(call.args))
            if start == text and text[-1].isdigit() and values and _MARK not in "".join(values.values()):
                values[next(reversed(values))] += _MARK
            return values
    return None


def _closed(text: str) -> Iterator[str]:
    """Yields the cut-off text with each ending that might complete it: JSON's first, then those of the dialects."""
    closers, in_string = "", False
    for token in _JSON_TOKEN.finditer(text, max(0, text.find("{"))):
        in_string = token[0][0] == '"' and not token["closed"]
        if token[0] in "{[":
            closers = ("]" if token[0] == "[" else "}") + closers
        elif token[0] in "}]":
            closers = closers[1:]
    string_end = f'{_MARK}"' if in_string else ""
    yield text + string_end + closers
    yield from (text + _MARK + ending for ending in partial.ENDINGS)


def _before_open_escape(text: str) -> str:
    found = _OPEN_ESCAPE.search(text[-20:])
    return text.removesuffix(found[0]) if found else text


def _call(text: str, catalog: Catalog) -> Call | None:
    """Returns the call in the text as it was written, before any fitting to its tool."""
    verdict = read(text, catalog, trust_text=True)
    if isinstance(verdict, Refusal):
        return verdict.call if verdict.cause == Cause.SEVERAL else None
    return verdict if isinstance(verdict, Call) else None


def _values(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Yields each string, number or flag inside the arguments as text, with the path of keys that leads to it."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            # A call inside `parallel` may have thoughts of its own.
            if len(path) != 2 or key not in strict.NOTE_KEYS:
                yield from _values(item, (*path, key))
    else:
        yield path, str(value)
