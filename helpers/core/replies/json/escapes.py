r"""Turn the inside of a quoted string into its value, or say that its backslashes have two readings.

A valid string is believed. In one that is not, the model left something unescaped, and may have left its backslashes
unescaped too: then `\n` is two characters of content. Such a string is read only if its own text settles that.
"""

import json
import re
from collections.abc import Callable
from functools import cached_property

from ...verdict import Cause, Fix, Misread, join_surrogates

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_PYTHON_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.S)
_MEANING = {'"': '"', "\\": "\\", "/": "/", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_CONTROL = re.compile(r"[\x00-\x1f]")
_LENIENT = json.JSONDecoder(strict=False)

# The patterns below see the text with each doubled backslash replaced by this.
_PAIR = "\ue000"
_NO_JSON_ESCAPE = re.compile(r"\\(?![\"/bfnrt]|u[0-9a-fA-F]{4})(.?)", re.S)
_PAIR_BEFORE_QUOTE = re.compile(f"""{_PAIR}["'](?<!{_PAIR}..)""")
_PYTHON_CODE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|U00[0-9a-fA-F]{6})")
_NO_CONTROL_CHARACTER = re.compile(r"\\(b|f(?=[a-zA-Z]))")
"""Matches the escapes that nobody means: a backspace, or a form feed inside a word."""
_NEEDLESSLY_ESCAPED = "'_`"
# For speed each starts at a backslash, and looks behind it from there.
_COMMAND_OR_PATH = re.compile(r"\\(?![nrt]|u[0-9a-fA-F]{4})(?:[\w$%.][\w.-]*[a-zA-Z]|(?<=[A-Za-z%:]\\)[\w$%*])")
_IN_WORD = re.compile(r"\\[nrt][a-z]")
_LATEX = re.compile(r"\\[nrt][a-z]+[{\[]|\\(?:noindent|newpage|newline|neq|nabla|times|theta|right|rho|tableofc)")
_PATH_STEP = re.compile(r"\\n[aeiou](?<=[\w.:%]\\n.)(?!mport|f\b|lse|lif|cho|xport|ssert|nd\b|xit|se\b)")
_LAST_PATH_STEP = re.compile(rf"{_PATH_STEP.pattern}[\w.-]*+(?! ?[-+]?[=(\[:])")
_DRIVE = re.compile(r":\\[nrt][a-z](?<=\b[A-Za-z]:\\..)")
_SPACING = re.compile(r"\\(?:[nrtf]|u[0-9a-fA-F]{4})")
_LITERAL = re.compile(
    r"""[^"'`]*+(?:"(?:\\?"){2}|\'\'\'|```
      | (?P<text>(?<!\\)"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"
      | (?:(?<!\w)|(?<=\b[rbfuL]))'[^'\n]*+'(?!\w)
      | `[^`\n]*+`) | .?)""",
    re.X,
)
_BARE_LITERAL = re.compile(r"""(?<!\\)"(?>[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*+'""")
_JSON_VALUE = re.compile(r"""(?:":|[\[,]|^)[ \t]*+"((?>[^"\\\n]|\\.)*+)"(?=[ \t\r]*+(?:[,\]}]|$))""", re.M)
_PAIR_BEFORE_NO_ESCAPE = re.compile(f'{_PAIR}[^"/bfnrtu]')
_MANGLED_CODE_POINT = re.compile(r"\\u(?:u[0-9a-fA-F]{4}|\d[0-9a-fA-F]{1,2}(?![0-9a-fA-F]))")
_UMLAUT = re.compile(r'\\"\{?[aouAOU]')
_RETURN_IN_WORD = re.compile(r"\\r[a-z]")
_TAB_RETURN_OR_FEED = re.compile(r"\\(?:[tr]|f(?![a-zA-Z]))")
_INDENT = re.compile(r"\\n(?> *+\\t)++")
_CONTROL_CODE = re.compile(r"\\u00[01]")
_IN_PATTERN_OR_REMARK = re.compile(
    r"""\\[nrt](?:
        (?:(?<=[\^|]..)|(?<=[^*/<"'\w-]/..)|(?<=\bs/..)|(?<=\\[sdwSDW]..)|(?<=\\[sdwSDW][*+?]..))(?![\s|]|\\[nt])
      | [^\]\[\s"'\\]{0,4}(?:\\[nrt])?\][*+?](?<!\\n\][*+?]) | (?<=\[..)(?:\\[nrt])?\] | (?<=\[\^..)
      | [+*?][/)] | /[gimsuy]*+[,.);]
      | (?<=\w\ ..)(?:\\n)?(?:\ \w|[,.])
    )""",
    re.X,
)


class _String:
    """What a string's own text shows of how it was escaped."""

    def __init__(self, raw: str, quote: str, python: bool) -> None:
        self.text = text = raw.replace("\\\\", _PAIR)
        self.quote, self.raw_breaks = quote, raw.count("\n")
        bare_quotes = text.count(quote) > text.count("\\" + quote)
        known = _escapable_quotes(quote, python)
        self.lone = set(_NO_JSON_ESCAPE.findall(_PYTHON_CODE.sub("", text) if python else text)) - known
        """The characters that follow a backslash which escapes nothing."""
        self.left_something_unescaped = bool(self.lone or bare_quotes or _CONTROL.search(raw))
        self.is_valid = (quote == '"' or (python and quote == "'")) and not self.left_something_unescaped
        if not self.is_valid:
            self.lone |= set(_NO_CONTROL_CHARACTER.findall(text))

    @cached_property
    def literals(self) -> str:
        """Returns the parts that stand between quotes within a line, where code has backslashes of its own."""
        return _literals(self.text.replace('\\"', '"') if self.escapes_quotes else self.text)

    @cached_property
    def escapes_breaks(self) -> bool:
        r"""Tells whether the model escaped its line breaks: some `\n` in the string can be nothing else."""
        if "\\n" not in self.text:
            return False
        outside = self.text.count("\\n") - self.literals.count("\\n")
        return outside > len(_PATH_STEP.findall(self.text)) and outside >= self.raw_breaks

    @cached_property
    def escapes_quotes(self) -> bool:
        """Tells whether the model escaped its double quotes.

        It did if all of them have a backslash, or if most do, also outside the code's own literals.
        """
        escaped = self.text.count('\\"')
        bare = self.text.count('"') - escaped
        if self.quote[0] != '"' or escaped < max(2, bare + 1):
            return False
        # A quote that closes is not followed by a vowel, so these are LaTeX's.
        if escaped == len(_UMLAUT.findall(self.text)):
            return False
        if not bare:
            # Between triple quotes, a quote needs no backslash.
            return self.quote == '"' or not self.raw_breaks
        inside = sum(literal.count('\\"') for literal in _BARE_LITERAL.findall(self.text))
        return not self.lone and escaped - inside >= 2

    @property
    def escapes_something(self) -> bool:
        return self.escapes_quotes or self.escapes_breaks

    @cached_property
    def escapes_backslashes(self) -> bool:
        r"""Tells whether the model escaped its backslashes.

        `"\\"` does not show that, since it is whole code as it stands. Nor does a `\\n` that may continue a line.
        """
        text = self.text
        if _PAIR not in text or self.lone or not self.escapes_something or _PAIR_BEFORE_QUOTE.search(text):
            return False
        return not self.escapes_breaks or text.count(f"{_PAIR}n") == self.literals.count(f"{_PAIR}n")


def _escapable_quotes(quote: str, python: bool) -> set[str]:
    """Returns the quote marks that a backslash escapes: the string's own, and in Python also the apostrophe."""
    return {*quote, "'"} if python else set(quote)


def _literals(text: str) -> str:
    return "\n".join(filter(None, _LITERAL.findall(text)))


def _doubled_backslash(string: _String) -> bool:
    r"""Tells whether a `\\` may be one backslash or two. It may unless backslashes are plainly escaped."""
    return _PAIR in string.text and not string.escapes_backslashes


def _doubled_backslash_in_json(string: _String) -> bool:
    r"""Tells whether the string holds JSON that needs its doubled backslash.

    `"pattern": "\\d+"` is right as it stands, and would be broken JSON with one backslash.
    """
    if _PAIR not in string.text or _PAIR * 2 in string.text:
        return False
    text = "\n".join(line for line in string.text.split("\\n") if _PAIR in line)
    text = text.replace('\\"', '"') if string.escapes_quotes else text
    values = _JSON_VALUE.findall(text.replace("\\t", "\t").replace("\\r", "\r"))
    return any(map(_PAIR_BEFORE_NO_ESCAPE.search, values))


def _escaped_delimiter(string: _String) -> bool:
    """Tells whether a backslash before a closing backtick or smart quote may be content.

    It may unless line breaks are escaped too.
    """
    return string.quote[0] not in "\"'" and f"\\{string.quote}" in string.text and not string.escapes_breaks


def _escaped_quote_among_bare_ones(string: _String) -> bool:
    r"""Tells whether a `\"` may be the code's own escape and not JSON's, as in `print("say \"hi\"")`."""
    return '\\"' in string.text and not string.escapes_quotes


def _nothing_else_is_escaped(string: _String) -> bool:
    r"""Tells whether the string has an escape such as `\t`, but no sign that the model escaped anything."""
    if string.escapes_something:
        return False
    spacing = _SPACING.findall(string.text)
    only_unicode = all(len(escape) > 2 for escape in spacing) and not string.raw_breaks and not string.lone
    return bool(spacing) and not only_unicode


def _spacing_inside_literal(string: _String) -> bool:
    r"""Tells whether an escape may belong to the code's own literal or pattern, as in `printf("a\nb")` or `/\r?\n/`."""
    if string.escapes_backslashes:
        return False
    return bool(_SPACING.search(string.literals) or _IN_PATTERN_OR_REMARK.search(string.text))


def _command_or_path(string: _String) -> bool:
    r"""Tells whether an escape may start a LaTeX command or a part of a path, as in `\textbf` or `old\new`."""
    text = string.text
    if string.escapes_backslashes or not _IN_WORD.search(text):
        return False
    if string.lone or string.raw_breaks:
        return bool(_COMMAND_OR_PATH.search(text) or _LATEX.search(text) or _DRIVE.search(text) or "\n\\n" in text)
    return bool(_LATEX.search(text) or _DRIVE.search(text))


def _name_in_path(string: _String) -> bool:
    r"""Tells whether a `\n` may begin a name in a path, as in `dir build\new`."""
    return not string.escapes_backslashes and _LAST_PATH_STEP.search(string.text) is not None


def _carriage_return_in_word(string: _String) -> bool:
    r"""Tells whether a `\r` may be the start of a word, as in `.\run.bat`."""
    return not string.escapes_backslashes and bool(_RETURN_IN_WORD.search(string.text))


def _tab_return_or_feed(string: _String) -> bool:
    r"""Tells whether a `\t`, `\r` or `\f` may be content, as in `del build\tmp`.

    A model that left one thing unescaped may have left this backslash so too.

    Tabs that indent a line are spared: as text, `\n\t` would be a folder named n.
    """
    return string.left_something_unescaped and _TAB_RETURN_OR_FEED.search(_INDENT.sub("", string.text)) is not None


def _both_kinds_of_line_break(string: _String) -> bool:
    """Tells whether the string mixes real and escaped line breaks in a way that has two readings.

    Among real line breaks, a few escaped ones are content. A backslash before a real one may only continue the line.
    """
    if not string.raw_breaks or "\\n" not in string.text:
        return False
    return "\n" in string.lone or not string.escapes_breaks


def _both_kinds_of_tab(string: _String) -> bool:
    r"""Tells whether the string has both a real tab and a `\t`."""
    return "\t" in string.text and "\\t" in string.text


def _backspace_among_control_codes(string: _String) -> bool:
    r"""Tells whether a `\b` stands beside a code such as `\u001b`, where it may mean a backspace after all."""
    return "b" in string.lone and bool(_CONTROL_CODE.search(string.text))


def _escaped_slash(string: _String) -> bool:
    r"""Tells whether a `\/` may be JSON's escape for a slash, or content.

    Beside lone backslashes and bare slashes, as in `s/\/a\.b/c/`, it is surely content.
    """
    return "\\/" in string.text and not (string.lone and string.text.count("/") > string.text.count("\\/"))


def _needless_escape(string: _String) -> bool:
    r"""Tells whether the only lone backslashes may be needless escapes, as in `it\'s` and `my\_file`.

    They may be if the string has no bare `'` or `_`.
    """
    text = string.text
    return bool(string.lone) and all(
        mark and mark in _NEEDLESSLY_ESCAPED and text.count(mark) == text.count("\\" + mark) for mark in string.lone
    )


def _mangled_code_point(string: _String) -> bool:
    r"""Tells whether the string has a broken escape such as `\uu00e9` or `\u0e9`, whose meaning is unknown."""
    return "u" in string.lone and _MANGLED_CODE_POINT.search(string.text) is not None


DOUBTS: tuple[Callable[[_String], bool], ...] = (
    _doubled_backslash,
    _doubled_backslash_in_json,
    _escaped_delimiter,
    _escaped_quote_among_bare_ones,
    _nothing_else_is_escaped,
    _spacing_inside_literal,
    _command_or_path,
    _name_in_path,
    _carriage_return_in_word,
    _both_kinds_of_line_break,
    _tab_return_or_feed,
    _both_kinds_of_tab,
    _backspace_among_control_codes,
    _escaped_slash,
    _needless_escape,
    _mangled_code_point,
)
"""The ways in which an invalid string can have a second reading. If any applies, the string is refused."""


def decode(raw: str, fixes: set[Fix], quote: str = '"', python: bool = False, prose: bool = False) -> str:
    r"""Returns the value of a string from the text between its quotes.

    Raises Misread if it has two readings. `quote` is the closing delimiter. In `prose`, which only people read, `\'` is
    an apostrophe.
    """
    if _CONTROL.search(raw):
        fixes.add(Fix.CONTROL)
    if "\\" not in raw:
        return raw
    string = _String(raw, quote, python)
    if string.lone:
        fixes.add(Fix.BACKSLASH)
    if prose and string.lone == {"'"} and _needless_escape(string):
        string, python = _String(raw, quote, python=True), True
    if not string.is_valid and any(doubt(string) for doubt in DOUBTS):
        raise Misread(Cause.BACKSLASH)
    if quote == '"' and not python and not string.lone:
        return _decode_as_json(raw)
    meaning = {**_MEANING, **{mark: mark for mark in _escapable_quotes(quote, python)}}
    if string.lone:
        meaning = {key: value for key, value in meaning.items() if key not in "b/" and key not in string.lone}
    escape = _PYTHON_ESCAPE if python else _ESCAPE
    return join_surrogates(escape.sub(lambda found: _character(found, meaning), raw))


def decode_note(raw: str, fixes: set[Fix], quote: str, python: bool) -> str:
    """Decodes a thought or a headline, and keeps it as written if it has two readings.

    Thoughts reach no tool, so doubt about them never costs a retry.
    """
    try:
        return decode(raw, fixes, quote, python, prose=True)
    except Misread:
        fixes.add(Fix.BACKSLASH)
        return raw


def _character(escape: re.Match[str], meaning: dict[str, str]) -> str:
    body = escape[1]
    return chr(int(body[1:], 16)) if len(body) > 1 else meaning.get(body, escape[0])


def _decode_as_json(raw: str) -> str:
    """Decodes a string that has only JSON's escapes. This is the usual case, so it uses the fast C decoder."""
    parts = (part.replace('\\"', '"').replace('"', '\\"') for part in raw.split("\\\\"))
    text: str = _LENIENT.decode('"' + "\\\\".join(parts) + '"')
    return text
