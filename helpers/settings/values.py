"""The kinds of value that a setting can have, as people really write them.

Messages leave the value out: it could be a secret pasted into the wrong field.
"""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from .. import paths

_MAX_PROMPT_BYTES = 64 * 1024
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


def read_prompt(path: str) -> str:
    """Returns the text of a prompt file, or raises OSError or ValueError.

    A relative path starts at the plugin's folder.
    """
    file = paths.ROOT / path.replace("\\", "/")
    if not file.is_file() or file.stat().st_size > _MAX_PROMPT_BYTES:
        raise ValueError("does not name a text file of at most 64 KB")
    return paths.decode(file.read_bytes()).replace("\r\n", "\n").strip()


def _word(given: Any) -> str:
    # YAML reads an unquoted off as false.
    return "off" if given is False else str(given).strip().lower()


def _number(given: Any) -> Any:
    """Reads a number in any notation, such as 1e9. Pydantic reads only some of them as a whole number."""
    text = str(given).strip()
    if isinstance(given, str) and _GROUPED.fullmatch(text):
        raise ValueError("has a separator that may mark thousands or decimals; write it without one")
    try:
        return float(text)
    except ValueError:
        return text


def _split_at(separator: str) -> BeforeValidator:
    return BeforeValidator(lambda given: re.split(separator, given) if isinstance(given, str) else given)


def _names(items: list[str]) -> list[str]:
    return [item.strip() for item in items if item.strip()]


def _patterns(items: list[str]) -> list[str]:
    patterns = [item for item in items if item.strip()]
    for number, pattern in enumerate(patterns, 1):
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise ValueError(f"has a bad regular expression as entry {number} ({error})") from None
    return patterns


def _readable_path(given: Any) -> str:
    if not isinstance(given, str):
        raise ValueError("is not a path")
    try:
        read_prompt(given.strip())
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror})") from None
    return given.strip()


ANY_CASE = BeforeValidator(_word)
Flag = Annotated[bool, ANY_CASE]
Count = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Name = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(str.strip)]
Names = Annotated[list[str], _split_at(r"[,;\s]+"), AfterValidator(_names)]
Patterns = Annotated[list[str], _split_at(r"\r\n?|\n"), AfterValidator(_patterns)]
PromptPath = Annotated[str, BeforeValidator(_readable_path)]
