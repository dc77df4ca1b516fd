"""Hide secrets in model text, where they may stand escaped or cut off."""

import json
import re
from collections.abc import Mapping
from typing import Any

MIN_LENGTH = 4
"""As in the host: shorter values would match ordinary text."""
_MIN_FRAGMENT = 6


def placeholder(key: str) -> str:
    return f"§§secret({key.upper()})"


def mask(text: str, secrets: Mapping[str, str]) -> str:
    for key, value in sorted(secrets.items(), key=lambda secret: -len(secret[1])):
        if len(value.strip()) >= MIN_LENGTH:
            text = placeholder(key).join(re.split("".join(map(_spellings, value)), text))
            text = _mask_fragment(text, key, value)
    return text


def unmask_nested(args: dict[str, Any], secrets: Mapping[str, str]) -> dict[str, Any]:
    """The host resolves placeholders only in top-level strings."""

    def restore(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [restore(item) for item in value]
        for key, secret in secrets.items() if isinstance(value, str) else ():
            value = value.replace(placeholder(key), secret)
        return value

    return {key: value if isinstance(value, str) else restore(value) for key, value in args.items()}


def _spellings(character: str) -> str:
    """A character as it is, or escaped up to three times over."""
    if character.isascii() and character.isalnum():
        return character
    if character == "\\":
        return r"\\{1,8}"
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    forms = [re.escape(character), "".join(rf"\\{{1,4}}u(?i:{unit})" for unit in units)]
    if character in "\"'/\n\r\t":
        forms.append(r"\\{1,7}" + re.escape(json.dumps(character)[-2]))
    return f"(?:{'|'.join(forms)})"


def _mask_fragment(text: str, key: str, value: str) -> str:
    for spelling in (value, json.dumps(value)[1:-1]):
        start = text.find(spelling[:_MIN_FRAGMENT], max(0, len(text) - len(spelling)))
        if start >= 0 and len(spelling) > _MIN_FRAGMENT and spelling.startswith(text[start:]):
            return text[:start] + placeholder(key)
    return text
