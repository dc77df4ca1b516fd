"""Turn the inside of a quoted string into its value, or say that its backslashes are ambiguous."""

import json
import re
from typing import Any

from ..verdict import Cause, Fix, Misread, join_surrogates

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_PYTHON_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.S)
_MEANING = {'"': '"', "\\": "\\", "/": "/", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_CONTROL = re.compile(r"[\x00-\x1f]")
_LENIENT = json.JSONDecoder(strict=False)

# The patterns below see the text with each doubled backslash replaced by this.
_PAIR = "\ue000"
_LONE = r"\\(?![\"'/bfnrt]|u[0-9a-fA-F]{4})"
_HAS_LONE = re.compile(_LONE)
_NEWLINE_OR_TEXT = re.compile(
    rf"""\\t(?<!\\[nt]\\t)(?<![\n\t]\\t)(?<!^\\t)         # a tab that is not indentation
       | \\r(?!\\n|\n) | \\f(?![a-zA-Z])
       | {_LONE}\w[\w.$-]{{0,80}}\\n\w                      # old\new
       | \\n[\w.$-]{{1,80}}{_LONE}\w                        # \new\old
       | \b[A-Za-z]:{_LONE}(?:[\w .$()-]|{_LONE}){{0,200}}\\n\w
       | \b[A-Z]:\\n[a-z]
       | \\n(?:eq|abla|u|otin|ewcommand)\b                 # LaTeX
       | \\[sdwSDW][*+?]?\\n                                # inside a regular expression
       | (?<![\w{_PAIR}]){_PAIR}[\w.$-]{{1,80}}{_LONE}\w    # \\server\share
    """,
    re.X,
)
_NEWLINE_BEFORE_QUOTE = re.compile(r"""\\n\\?(["'])(?!\\?\1)""")
_LINE_BREAK = re.compile(r"\n|\\n")
_SWALLOWED = r"[\t\b\f\r][a-z][\w.-]++"
_SWALLOWED_PATH = re.compile(
    rf"(?::(?<=\b[A-Za-z]:)|\.(?<![^ \"'=(.]\.)){_SWALLOWED}(?:{_SWALLOWED}|(?<=[a-z])\n[a-z]+\b(?![ =(:]))"
)
# In a text as short as a command, one step of a path is evidence enough.
_SWALLOWED_STEP = re.compile(rf"""(?:^|[\s"'=(])(?:[C-Hcd]:{_SWALLOWED}|[C-H]:\n[a-z][\w.-]*+(?:$|[\t\b\f\r"']))""")
_SHORT = 500


def decode(raw: str, fixes: set[Fix], quote: str = '"', python: bool = False, prose: bool = False) -> str:
    """`prose` marks text that only people read, where a doubtful escape may be guessed at."""
    if _CONTROL.search(raw):
        fixes.add(Fix.CONTROL)
    if "\\" not in raw:
        return raw
    meaning = _MEANING if quote == '"' and not python else {**_MEANING, quote: quote, "'": "'"}
    escape = _PYTHON_ESCAPE if python else _ESCAPE
    single = raw.replace("\\\\", _PAIR)
    known = (
        escape.sub(lambda m: m[0] if m[1] in _MEANING or _is_lone(m[1], meaning) else "", single) if python else single
    )
    lone = _HAS_LONE.search(known.replace("\\`", "") if quote == "`" else known) is not None

    # Whoever leaves quotes or newlines bare may not be escaping anything.
    careless = "\n" in raw or single.count(quote) > single.count("\\" + quote)
    lone = lone or (careless and "\\b" in single)

    if "'" not in meaning and "\\'" in single:
        fixes.add(Fix.BACKSLASH)
        # Beside bare apostrophes the backslash is content; alone, it may be a needless escape.
        if lone or single.count("'") > single.count("\\'"):
            lone = True
        elif prose:
            meaning = {**meaning, "'": "'"}
        else:
            raise Misread(Cause.BACKSLASH)
    if lone:
        fixes.add(Fix.BACKSLASH)
        if _NEWLINE_OR_TEXT.search(single):
            raise Misread(Cause.BACKSLASH)
        # Whoever writes \d means \b as a word boundary and \frac as LaTeX.
        meaning = {key: value for key, value in meaning.items() if key not in "bf/"}
    if (lone or careless) and _newline_inside_literal(single):
        raise Misread(Cause.BACKSLASH)
    if meaning is _MEANING and not raw.endswith("\\"):
        return _decode_as_json(raw)
    return join_surrogates(escape.sub(lambda m: _character(m, meaning), raw))


def decode_note(raw: str, fixes: set[Fix], quote: str, python: bool) -> str:
    """Thoughts reach no tool, so doubt about them never costs a retry."""
    try:
        return decode(raw, fixes, quote, python, prose=True)
    except Misread:
        fixes.add(Fix.BACKSLASH)
        return raw


def holds_swallowed_path(args: dict[str, Any]) -> bool:
    """`C:\\temp\\new` is valid JSON, and decodes to a tab and a newline."""
    texts = (value for value in args.values() if type(value) is str)
    return any(_SWALLOWED_PATH.search(text) or (len(text) < _SHORT and _SWALLOWED_STEP.search(text)) for text in texts)


def _is_lone(body: str, meaning: dict[str, str]) -> bool:
    return len(body) == 1 and body not in meaning


def _character(escape: re.Match[str], meaning: dict[str, str]) -> str:
    body = escape[1]
    return chr(int(body[1:], 16)) if len(body) > 1 else meaning.get(body, escape[0])


def _decode_as_json(raw: str) -> str:
    """The usual case, at the speed of the C decoder."""
    parts = (part.replace('\\"', '"').replace('"', '\\"') for part in raw.split("\\\\"))
    text: str = _LENIENT.decode('"' + "\\\\".join(parts) + '"')
    return text


def _newline_inside_literal(single: str) -> bool:
    """In `printf 'a\\n'`, from a model that escapes nothing, \\n is content."""
    for hit in _NEWLINE_BEFORE_QUOTE.finditer(single):
        line = _LINE_BREAK.split(single[max(0, hit.start() - 200) : hit.start()])[-1]
        if line.replace(hit[1] * 3, "").count(hit[1]) % 2:
            return True
    return False
