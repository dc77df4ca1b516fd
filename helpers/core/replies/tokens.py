"""The places in a reply at which something other than prose may begin."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from . import dialects
from .dialects import Dialect
from .json.strict import ENVELOPE_KEYS


class TokenKind(Enum):
    FENCE = auto()
    INLINE_CODE = auto()
    BLOCK_QUOTE = auto()
    THINK = auto()
    ECHO = auto()
    THINK_END = auto()
    SPEECH = auto()
    DIALECT = auto()
    JSON = auto()
    MARKUP = auto()
    YAML = auto()
    """YAML and similar forms, which only json_repair or the utility model can turn into a call."""


@dataclass(frozen=True, eq=False)
class TokenRule:
    kind: TokenKind
    pattern: str
    dialect: Dialect | None = None
    closer: re.Pattern[str] | None = None


@dataclass(frozen=True)
class Token:
    rule: TokenRule
    match: re.Match[str]

    @property
    def kind(self) -> TokenKind:
        return self.rule.kind

    @property
    def start(self) -> int:
        return self.match.start()

    @property
    def end(self) -> int:
        return self.match.end()


_THINK_TAGS = "think|thinking|reasoning|thought|scratchpad"
_IN_WORDS = (
    (r"analysis(?=\S)", r"(?:assistantfinal|(?=assistant(?:commentary|analysis) to=))"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
)
_THINK_BLOCKS = (
    (rf"<(?:\w{{1,12}}:)?(?:{_THINK_TAGS})>", rf"</(?:\w{{1,12}}:)?(?:{_THINK_TAGS})>"),
    ("◁think▷", "◁/think▷"),
    (r"<\|(?:begin_of_thought|think_start)\|>", r"<\|(?:end_of_thought|think_end)\|>"),
    (r"<\|think\|>", r"<\|end\|>"),
    # Markers that are ordinary words count only in pairs, at the start of the reply.
    *((rf"\A\s*+{start}(?=(?s:.*?){end})", end) for start, end in _IN_WORDS),
    *(row.think for row in dialects.TABLE if row.think),
)
_IS_ONLY_FOR_THOUGHT = re.compile("(?i)think|thought|channel|inner")
THINK_START = re.compile("|".join(opener for opener, _ in _THINK_BLOCKS))
THINK_END = re.compile("|".join(closer for _, closer in _THINK_BLOCKS if _IS_ONLY_FOR_THOUGHT.search(closer)))
"""Matches the tokens that can only end a think block. One such as <|end|> closes other things too."""

_YAML = r"""(?x:
    ^[ \t]*+(?:-\ |\*\*)?["']?(?i:tool[_ ]name)["']?(?:\*\*)?[ \t]*+[:=](?:\*\*)?
        [ \t]*+["'`]?\w[\w.:-]*+["'`]?,?[ \t]*+\r?$
  | ^[ \t]*+(?:-\ )?(?i:tool|action|function|name)[ \t]*+[:=][ \t]*+["']?(?P<tool>[\w.]++)["']?[ \t]*+\r?\n
        [ \t]*+(?i:tool_args|args|arguments|parameters|params|(?:action\ )?input)[ \t]*+[:=]
  | ^[ \t]*+(?:thoughts|headline):(?=.*+(?>\n(?:[ \t-].*+|(?:thoughts|headline):.*+)){0,30}+\ntool_name:)
  | <tool_name> | ^[ \t]*+(?:tool_name[ \t]*+[:=](?=.{0,200}tool_args)|thoughts:[ \t]*+(?:\[|\r?\n\s*+-))
)"""
HOST_MARK = r"\[(?:EXTRAS|PROTOCOL)\]"
_CALL_KEY = "|".join(sorted(ENVELOPE_KEYS)).replace("_", "_?")
_HOST_CONTEXT = rf"""(?x:
    {HOST_MARK}\s*+
    (?: \{{ (?>\s*+"(?!(?i:{_CALL_KEY})")\w++":\s*+"(?>[^"\\]|\\.)*+",?)*+ \s*+\}} | \Z )
)"""
"""Matches the block of named texts that the host adds to each request. Weak models copy it."""
_RULES = (
    TokenRule(TokenKind.FENCE, r"(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#-]*+)"),
    TokenRule(TokenKind.INLINE_CODE, r"``[^`\n](?>[^`\n]|`(?!`))*+``|`[^`\n]++`"),
    TokenRule(TokenKind.BLOCK_QUOTE, r"^[ \t]*+>(?!>>\w).*"),
    *(TokenRule(TokenKind.THINK, opener, closer=re.compile(closer)) for opener, closer in _THINK_BLOCKS),
    TokenRule(TokenKind.ECHO, "<tool_(?:response|result)>", closer=re.compile("</tool_(?:response|result)>")),
    TokenRule(TokenKind.ECHO, _HOST_CONTEXT, closer=re.compile("")),
    TokenRule(TokenKind.THINK_END, THINK_END.pattern),
    TokenRule(TokenKind.SPEECH, dialects.SPEECH),
    *(TokenRule(TokenKind.DIALECT, row.opener, row) for row in dialects.TABLE),
    TokenRule(TokenKind.JSON, r"(?:\[\s*+)?\{(?!\{)"),
    TokenRule(TokenKind.MARKUP, dialects.MARKUP),
    TokenRule(TokenKind.YAML, _YAML),
)
_BY_GROUP: dict[str | None, TokenRule] = {f"rule{number}": rule for number, rule in enumerate(_RULES)}


@cache
def _later_than(rule: TokenRule | None) -> re.Pattern[str]:
    """Returns one pattern for all the rules after this one, or for every rule if it is None."""
    groups = list(_BY_GROUP.items())[_RULES.index(rule) + 1 if rule else 0 :]
    rules = "|".join(f"(?P<{group}>{each.pattern})" for group, each in groups)
    # Trying every rule inside every word would take most of the time.
    return re.compile(rf"(?:^|(?=[^\w\s])|(?<![a-z])(?=[a-z]))(?:{rules})", re.M)


def next_token(text: str, pos: int) -> Token | None:
    return _token(_later_than(None).search(text, pos))


def token_at(text: str, pos: int, after: TokenRule | None = None) -> Token | None:
    """Returns the token that starts at `pos`, if any. With `after`, only the rules after that one are tried."""
    return _token(_later_than(after).match(text, pos))


def _token(match: re.Match[str] | None) -> Token | None:
    return Token(_BY_GROUP[match.lastgroup], match) if match else None
