"""Tell whether a call is a copy of one that the model has read, in a file, a page or a message."""

import re
from collections.abc import Iterable

from ..replies.json import strict
from ..verdict import Call, join_surrogates
from . import suspects
from .action import Action

_CODE_POINT = re.compile(r"\\+u([0-9a-fA-F]{4})")
_LAYOUT = re.compile(r"\\+[nrt]|</[^<>\s]{1,60}>")
"""Matches escaped white space and closing tags, whose letters are no words."""
_WORD = re.compile(r"[^\W\d_]+")
_START = 200


def stands_in(call: Call, texts: Iterable[str]) -> bool:
    """Tells whether one of the texts holds the tool's name with all of the call's arguments.

    Only words are compared, since the text may have another layout, line numbers or a further layer of escapes.
    A `parallel` batch is a copy if any call in it is.
    """
    calls = [Call(each.tool, each.call.args) for each in Action(call).parts]
    return any(_holds(_words(text), each) for text in texts for each in calls if each.name in text)


def _holds(words: str, call: Call) -> bool:
    if not all(_words(value) in words for _, value in suspects.texts(call.args)):
        return False
    if not any(_words(value).strip() for _, value in suspects.texts(call.args)):
        # With no words of its own to look for, any mention of the tool would pass for a copy of the call.
        keys = "|".join(re.escape(_words(key).strip()) for key in call.args or strict.ARGS_KEYS)
        return re.search(rf"{re.escape(_words(call.name))}(?:\w+ ){{0,3}}(?:{keys}) ", words) is not None
    # Markup may put a few words between an argument's name and its value.
    pairs = ((_words(key).rstrip(), _words(value)[:_START]) for key, value in call.args.items() if type(value) is str)
    return all(re.search(rf"{re.escape(key)}(?: \w+){{0,8}}{re.escape(value)}", words) for key, value in pairs)


def _words(text: str) -> str:
    """Returns only the words of the text, each with one space on either side."""
    decoded = join_surrogates(_CODE_POINT.sub(lambda found: chr(int(found[1], 16)), text))
    return " ".join(["", *_WORD.findall(_LAYOUT.sub(" ", decoded)), ""])
