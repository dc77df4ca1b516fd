"""Hide secrets in model text, where they may stand escaped or cut off."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from ..verdict import with_texts

MIN_LENGTH = 4
"""The shortest secret that is masked, as in the host. Shorter values would match ordinary text."""
_MIN_FRAGMENT = 6
_MIN_LINE = 8
_LINE_NUMBER = r"(?: *\d{1,7}(?:[ \t:]|\\{1,4}t))??"
"""Matches the number that the editor, `cat -n` and `grep -n` put before each line of a secret."""
_SCHEME = re.compile(r"[\w+]+://")
_CUT = re.compile(r"\\*+[ \t]*+(?:[\r\n…]|\.\.|\Z)")
"""Matches the end of a line, or the dots after a line that the editor has cropped."""


def placeholder(key: str) -> str:
    return f"§§secret({key.upper()})"


@dataclass
class Masked:
    text: str
    values: dict[str, str] = field(default_factory=dict)
    """For each mark that we put in, the secret or the part of it."""
    spellings: dict[str, str] = field(default_factory=dict)
    """For each mark, the text that it replaced."""

    def restorations(self, args: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Yields what arguments that were copied from the masked text may stand for.

        Each mark becomes its secret, then the text that it replaced, and last stays as it is. Only the original text
        can tell which is right.
        """
        for replacements in (self.values, self.spellings, {}):
            yield with_texts(args, partial(_replaced, replacements))


def mask(text: str, secrets: Mapping[str, str]) -> str:
    return hide(text, secrets).text


def with_their_lines(secrets: Mapping[str, str]) -> dict[str, str]:
    """Adds each longer line of a secret of several lines as a secret of its own, since a read may show only some."""
    found = dict(secrets)
    for key, value in secrets.items():
        lines = [line.strip() for line in value.splitlines()]
        if len(lines) > 1:
            found |= {f"{key}, line {n}": line for n, line in enumerate(lines, 1) if len(line) >= _MIN_LINE}
    return found


def ends_in_fragment(masked: str) -> bool:
    """Tells whether the masked text ends with the mark for a secret that was cut off."""
    return masked.rstrip("\\ \t").endswith(", cut off)")


def hide(text: str, secrets: Mapping[str, str]) -> Masked:
    """Replaces each secret in the text with a mark, and records what each mark stands for."""
    masked = Masked(text)
    longest_first = sorted(secrets.items(), key=lambda secret: -len(secret[1]))
    usable = [(key, value) for key, value in longest_first if len(value.strip()) >= MIN_LENGTH]
    for key, value in usable:
        whole = _pattern(value)
        if found := whole.search(masked.text):
            mark = placeholder(key)
            masked.values[mark], masked.spellings[mark] = value, found[0]
            masked.text = mark.join(whole.split(masked.text))
    for key, value in usable:
        _hide_fragments(masked, key, value)
    return masked


def _hide_fragments(masked: Masked, key: str, value: str) -> None:
    """Masks the start of a secret that is cut off. A URL's scheme alone is no secret."""
    scheme = _SCHEME.match(value)
    head = max(_MIN_FRAGMENT, scheme.end() + 1 if scheme else 0)
    # This mark differs from the usual placeholder. If the model copied that from history, the host would put the
    # whole secret into a call.
    mark, text, pieces, done = f"§§secret({key.upper()}, cut off)", masked.text, [], 0
    for found in _pattern(value[:head]).finditer(text) if len(value) > head else ():
        length, end = head, found.end()
        while length < len(value) and (more := _pattern(value[length]).match(text, end)):
            length, end = length + 1, more.end()
        if found.start() >= done and _CUT.match(text, end):
            masked.values[mark], masked.spellings[mark] = value[:length], text[found.start() : end]
            pieces += [text[done : found.start()], mark]
            done = end
    masked.text = "".join([*pieces, text[done:]])


@lru_cache(maxsize=1024)
def _pattern(value: str) -> re.Pattern[str]:
    return re.compile("".join(map(_spellings, value)))


def _spellings(character: str) -> str:
    """Returns a pattern for the character as it is, or escaped up to three times for JSON, a shell or Markdown."""
    if character.isascii() and character.isalnum():
        return character
    if character == "\\":
        return r"\\{1,8}"
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    forms = [r"\\{0,7}" + re.escape(character), "".join(rf"\\{{1,4}}u(?i:{unit})" for unit in units)]
    if character in "\n\r\t":
        forms.append(r"\\{1,7}" + json.dumps(character)[-2])
    return f"(?:{'|'.join(forms)})" + (_LINE_NUMBER if character == "\n" else "")


def _replaced(replacements: Mapping[str, str], text: str, key: str) -> str:
    for mark, replacement in replacements.items():
        text = text.replace(mark, replacement)
    return text
