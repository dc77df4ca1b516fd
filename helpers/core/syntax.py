"""Small pieces of grammar that several readers share."""

import re

# A comment holds quotes only in tidy pairs: otherwise it may be the rest of a string, as in "//cdn".
_COMMENT = r"""(?<!["'])(?:
    (?://|\#)(?:[^"\n]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,500}+(?<!')(?<!',)(?=\n)
  | /\*(?:(?!\*/)[^"]|(?<=[\s(])"[^"\s][^"\n]{0,80}"){0,1000}+\*/
)"""
GAP = re.compile(rf"\s*+(?:({_COMMENT})\s*+){{0,20}}+", re.X)
"""White space and comments; group 1 is set if there was a comment."""

SPACE = re.compile(r"\s*+")

_CLOSING = r"""(?:
    [\s}\];,]
  | `{3,}+(?![\w{]) | ~{3,}+(?![\w{]) | (?<=\n)[`~]{1,2}\Z
  | <\]minimax\[>\[
  | </[^<>\n]{0,60}>
  | <\|close\|>\w+<\|sep\|>
  | <[|｜][\w▁]*(?:end|eo[mt]|call\||return)[\w▁|｜]*>
  | <(?:tool_call\||turn\||end_of_turn|end_function_call|eos)>
  | \[/TOOL_CALLS\]
)"""
CLOSING = re.compile(rf"{_CLOSING}*+", re.X)
"""What may follow a call without saying anything: braces, fences, closing tags, end tokens."""

_SHORT_CLOSING = re.compile(rf"{_CLOSING}{{0,400}}+\s*+\Z", re.X)


def only_closing(text: str, pos: int) -> bool:
    return _SHORT_CLOSING.match(text, pos) is not None


def end_of(pattern: re.Pattern[str], text: str, pos: int) -> int:
    """Where an optional pattern ends."""
    match = pattern.match(text, pos)
    return match.end() if match else pos
