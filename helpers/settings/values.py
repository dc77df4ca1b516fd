"""The kinds of value that a setting can have, as people really write them.

Messages leave the value out: it could be a secret pasted into the wrong field.
"""

import re
from collections.abc import Callable
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from .. import paths

_MAX_PROMPT_BYTES = 64 * 1024
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


def read_prompt(path: str) -> str:
    """Raises OSError or ValueError. A relative path starts at the plugin's folder."""
    file = paths.ROOT / path.replace("\\", "/")
    if not file.is_file() or file.stat().st_size > _MAX_PROMPT_BYTES:
        raise ValueError("does not name a text file of at most 64 KB")
    return paths.decode(file.read_bytes()).replace("\r\n", "\n").strip()


def _word(given: Any) -> str:
    return str(given).strip().lower()


def _whole(given: Any) -> int:
    """Also as 2.0 or 1e9, which is how a form or a spreadsheet may write it."""
    number = float(_word(given))
    if not number.is_integer():
        raise ValueError
    return int(number)


def _read_as(prepare: Callable[[Any], Any], complaint: str) -> WrapValidator:
    def read(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(prepare(given))
        except ValueError:
            raise ValueError(complaint) from None

    return WrapValidator(read)


def _ungrouped(given: Any) -> Any:
    if isinstance(given, str) and _GROUPED.fullmatch(given.strip()):
        raise ValueError("has a separator that may mark thousands or decimals; write it without one")
    return given


def one_of(choices: Any) -> WrapValidator:
    # YAML reads an unquoted off as false.
    return _read_as(
        lambda given: "off" if given is False else _word(given), f"is not one of {', '.join(get_args(choices))}"
    )


def at_most(limit: int) -> AfterValidator:
    def check(number: int) -> int:
        if number > limit:
            raise ValueError(f"is over {limit}")
        return number

    return AfterValidator(check)


def _list_split_at(separator: str) -> WrapValidator:
    return _read_as(
        lambda given: re.split(separator, given) if isinstance(given, str) else given, "is not a list of texts"
    )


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


_UNGROUPED = BeforeValidator(_ungrouped)
Flag = Annotated[bool, _read_as(_word, "is neither true nor false")]
Count = Annotated[int, Field(ge=0), _read_as(_whole, "is not a whole number of 0 or more"), _UNGROUPED]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), _read_as(_word, "is not a number of 0 or more"), _UNGROUPED]
Name = Annotated[
    str, _read_as(lambda given: str(given).strip() if type(given) in (str, int) else given, "is not a name")
]
Names = Annotated[list[str], _list_split_at(r"[,;\s]+"), AfterValidator(_names)]
Patterns = Annotated[list[str], _list_split_at(r"\r\n?|\n"), AfterValidator(_patterns)]
PromptPath = Annotated[str, BeforeValidator(_readable_path)]
