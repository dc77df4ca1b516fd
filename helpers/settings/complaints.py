"""Say in everyday words what is wrong with a setting's value, and what is allowed. The value is never quoted."""

from typing import Literal, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

_WRONG = {
    "greater_than_equal": "is too low",
    "less_than_equal": "is too high",
    "int_from_float": "is a fraction",
    "finite_number": "is not a number",
}
_KINDS = {
    bool: ("is neither on nor off", "true or false"),
    int: ("is not a number", "a whole number"),
    float: ("is not a number", "a number"),
    str: ("is not text", "a name"),
    list: ("is not a list of texts", "a list, or one entry on each line"),
}


def about(error: ValidationError, field: FieldInfo) -> str:
    """Returns words that follow the setting's name, such as "is too low: it must be a whole number of 0 or more"."""
    [first, *_], kind = error.errors(), get_origin(field.annotation) or field.annotation
    if first["type"] == "value_error":
        return first["msg"].removeprefix("Value error, ")
    if kind is Literal:
        *others, last = get_args(field.annotation)
        return f"is not one of the choices: it must be {', '.join(others)} or {last}"
    wrong, allowed = _KINDS[kind]  # type: ignore[index]
    if kind in (int, float):
        most = next((each.le for each in field.metadata if hasattr(each, "le")), None)
        allowed += " of 0 or more" if most is None else f" from 0 to {most}"
    return f"{_WRONG.get(first['type'], wrong)}: it must be {allowed}"
