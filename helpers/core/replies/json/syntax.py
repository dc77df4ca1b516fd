"""Small pieces of grammar that several readers share."""

import re

# A comment holds quotes only in tidy pairs: otherwise it may be the rest of a string, as in "//cdn".
_COMMENT = r"""(?<!["'`”])(?:
    (?://|\#)(?>[^"\n]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,500}+(?<!')(?<!',)(?=\n)
  | /\*(?>(?!\*/)[^"]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,1000}+\*/
)"""
GAP = re.compile(rf"\s*+(?>({_COMMENT})\s*+){{0,20}}+", re.X)
"""Matches white space and comments. Group 1 is set if there was a comment."""

SPACE = re.compile(r"\s*+")

END_TOKEN = r"<[|｜][\w▁]*(?:end|eo[mt]|return)[\w▁|｜]*>"
_CLOSING_FENCE = r"`{3,}+(?![\w{])|~{3,}+(?![\w{])|(?<=\n)[`~]{1,2}\Z"
_ENDING_TOKEN = (
    r"<\|close\|>\w++<\|sep\|>|<[|｜][^<>\s]{0,40}?(?i:end|suffix|call\b|tag\b)[^<>\s]{0,40}>"
    r"|<(?:\w++\||end_\w++|eos)>|\[/[A-Z_]++\]|<\]\w++\[>\["
)
"""Matches the tokens that end a call, by their shape alone.

The dialects know theirs exactly, but cannot be imported here, since they are built on this module.
"""
CLOSING = rf"[\s}}\];,]|{_CLOSING_FENCE}|</[^<>\n]{{0,60}}>|{END_TOKEN}"
"""Matches what may follow any call without saying anything: braces, fences, closing tags and end tokens."""
_ONLY_CLOSING = re.compile(rf"(?>{CLOSING}|{_ENDING_TOKEN}){{0,400}}+\s*+\Z")


def only_closing(text: str, pos: int) -> bool:
    """Tells whether nothing follows `pos` but white space, braces, fences, closing tags and end tokens."""
    return _ONLY_CLOSING.match(text, pos) is not None


def end_of(pattern: re.Pattern[str], text: str, pos: int) -> int:
    """Returns where a match of the pattern at `pos` ends, or `pos` if there is none."""
    match = pattern.match(text, pos)
    return match.end() if match else pos
