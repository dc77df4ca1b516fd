"""Recognise data, in which repetition is normal."""

import re
from collections import Counter
from collections.abc import Sequence

from ..replies.json import strict

MIN_LINES = 3
MIN_SHARE = 0.6
_LINE_SAMPLE = 400

_SENTENCE = r"[^\W\d_]+[,'’]?\w*(?: [^\W\d_][\w'’,-]*){2}"
_SQL_WORDS = "insert|update|delete|select|create|alter|drop|with|values|replace|commit"
_SIMPLE_VALUE = r"""(?:"[^"]*"|'[^']*'|\[.*\]|\{.*\}|[\w.:/+-]+)"""
_RULE = r"[-=_*~#+.:|─═━ ]{3,}"
_CELL = r"\S+(?: \S+){0,3}"
"""Matches one cell of a table whose columns are two or more spaces apart.

A cell has few words, since sentences and code with a comment have such gaps too.
"""

_LINE_SHAPES = {
    name: re.compile(pattern)
    for name, pattern in {
        "markdown_table": r"\|.*\|",
        "checklist": r"(?:[-*+]|\d+[.)]) \[[ xX]\].*",
        "markup": r"(?><[^<>]+>\s*+)++|<([\w:-]+)[^<>]*>.*</\1>|<!--.*-->",
        "sql": rf"(?i:{_SQL_WORDS})\b.*;|(?:{_SQL_WORDS.upper()})\b.*"
        r"|(?i:(?:insert|replace) into \S+ ?(?:\(|values|select)|update \S+ set \S+ ?=|delete from \S+(?:$| where)"
        r"|select (?:\*|\d|\S+(?:, ?\S+)* from \S+(?:$| where| limit| order))|values ?\(|with \w+ as ?\(|commit$"
        r"|(?:create|alter|drop) (?:table|index|view) (?:if |\S+(?:$| ?\(| add| on))).*",
        "toml": rf"\[\[?[\w .\"':/-]+\]\]?|[\w.\"-]+ ?= ?{_SIMPLE_VALUE}?",
        "yaml": rf"- (?!{_SENTENCE}).*|-|(?:- )?[a-z_\"'][\w.\"'/-]*:(?: .*)?|[\w.-]+:(?: (?!{_SENTENCE}).*)?",
        "log": r"\[?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?:\d\d|[A-Z][a-z]{2} +\d\d? \d\d:).*"
        r"|.*\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b.*",
        "numbers": r"(?=.*\d)[\d\s.,;:+*/%=eE()\[\]{}|-]+",
        "separators": _RULE,
        "code_elements": r".*,|[\[\](){},;\s]+",
        "values": r"""\w++(?>[/.:@]\w++)++|(["'])\S+\1(?:\s+#.*)?""",
        "dockerfile": r"(?:FROM|RUN|COPY|ADD|ENV|ARG|WORKDIR|EXPOSE|LABEL|USER|VOLUME|CMD|ENTRYPOINT) .*|&& .*\\",
        "rst_table": rf"{_RULE}|\|.*\||(?!.*(?:[a-z][.!?](?:\s|$)|\s(?:#|//) )){_CELL}(?:\s{{2,}}{_CELL})+",
        "latex_table": r".*&.*\\\\(?: *\\hline)?|\\(?:hline|toprule|midrule|bottomrule|cline\S*|(?:begin|end)\{.*)",
        "hex_dump": r"(?>(?:0x)?[0-9a-fA-F]{2,16}:?\s++){3,}+.{0,40}|(?:b?['\"])?(?:\\x[0-9a-fA-F]{2})+['\"]?",
        "base64": r"[A-Za-z0-9+/_-]{32,}={0,2}",
    }.items()
}
_OPENS_DATA = re.compile(r"\s*+(?:[\w .]++= ?)?[\[{]")
_INI_SECTION = re.compile(r"\[[^\[\]]+\]")
_INI_LINE = re.compile(r"\[[^\[\]]+\]|[\w .-]+[=:].*|[;#].*")
_WORDY = re.compile(r"(?:[^\W\d_]+ ){3}[^\W\d_]+")


def of_text(text: str, lines: Sequence[str]) -> str:
    """Returns the name of the text's data shape, such as "json", or "" if it has none.

    `lines` are its trimmed lines that are not blank.
    """
    return "json" if text.lstrip()[:1] in ("{", "[") and strict.parsed(text) is not None else of_lines(lines)


def of_lines(lines: Sequence[str]) -> str:
    """Returns the name of the data shape that most of the lines have, such as "yaml", or "" if there is none."""
    if len(lines) < MIN_LINES:
        return ""
    if all(line.startswith("{") and isinstance(strict.parsed(line), dict) for line in lines[:20]):
        return "jsonl"
    needed = max(MIN_LINES, MIN_SHARE * len(lines))
    counts = Counter(_sample(line) for line in lines)

    def matching(pattern: re.Pattern[str]) -> int:
        return sum(count for line, count in counts.items() if pattern.fullmatch(line))

    for name, pattern in _LINE_SHAPES.items():
        if matching(pattern) >= needed:
            return name
    if matching(_INI_SECTION) and matching(_INI_LINE) >= needed:
        return "ini"
    return "delimited" if any(_is_delimited(lines, mark, needed) for mark in ",;\t|") else ""


def _sample(line: str) -> str:
    """Shortens a long line to its two ends, which show its shape. The bound keeps the patterns' time linear."""
    return line if len(line) <= _LINE_SAMPLE else line[: _LINE_SAMPLE // 2] + line[-_LINE_SAMPLE // 2 :]


def _is_delimited(lines: Sequence[str], mark: str, needed: float) -> bool:
    rows = [line for line in lines if mark in line]
    if len(rows) < needed or len({row.count(mark) for row in rows}) > 1:
        return False
    distinct = set(rows)
    sentences = all(f"{mark} " in row and _WORDY.search(_sample(row)) for row in distinct)
    return len(distinct) > 1 and not sentences


def is_left_open(text: str) -> bool:
    """Tells whether the text opens as data, and its outermost bracket never closes.

    Its rows then stopped because the model did, and not because the data was complete.
    """
    return _OPENS_DATA.match(text) is not None and text.count("[") + text.count("{") > text.count("]") + text.count("}")
