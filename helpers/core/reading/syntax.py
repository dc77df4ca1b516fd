"""Small pieces of grammar that several readers share."""

import re
from functools import cache

# A comment holds quotes only in tidy pairs: otherwise it may be the rest of a string, as in "//cdn".
_COMMENT = r"""(?<!["'`”])(?:
    (?://|\#)(?:[^"\n]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,500}+(?<!')(?<!',)(?=\n)
  | /\*(?:(?!\*/)[^"]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,1000}+\*/
)"""
GAP = re.compile(rf"\s*+(?:({_COMMENT})\s*+){{0,20}}+", re.X)
"""White space and comments; group 1 is set if there was a comment."""

SPACE = re.compile(r"\s*+")

END_TOKEN = r"<[|｜][\w▁]*(?:end|eo[mt]|return)[\w▁|｜]*>"
_CLOSING_FENCE = r"`{3,}+(?![\w{])|~{3,}+(?![\w{])|(?<=\n)[`~]{1,2}\Z"


@cache
def closing(repeat: str = "*+") -> re.Pattern[str]:
    """What may follow a call without saying anything: braces, fences, closing tags, end tokens."""
    # The dialects' readers are built on this module, so their rows exist only once it has loaded.
    from ..dialects import CLOSERS, TRAILERS

    return re.compile(rf"(?:[\s}}\];,]|{_CLOSING_FENCE}|</[^<>\n]{{0,60}}>|{END_TOKEN}|{CLOSERS}|{TRAILERS}){repeat}")


@cache
def markup() -> re.Pattern[str]:
    """What announces a call in any dialect."""
    from ..dialects import MARKUP

    return re.compile(MARKUP)


def only_closing(text: str, pos: int) -> bool:
    return closing(r"{0,400}+\s*+\Z").match(text, pos) is not None


def end_of(pattern: re.Pattern[str], text: str, pos: int) -> int:
    """Where an optional pattern ends."""
    match = pattern.match(text, pos)
    return match.end() if match else pos
