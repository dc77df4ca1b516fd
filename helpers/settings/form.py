"""The settings form, drawn from the model's fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, get_origin

from pydantic import BaseModel


class Group(Enum):
    REPLIES = (
        "Broken replies",
        "A broken call runs exactly as the model wrote it, or the model is told why not and asked again.",
    )
    GUIDANCE = "Guidance for the model", "Fewer broken replies to begin with."
    REPEATS = (
        "Repeated calls",
        "Ends a turn that goes round in circles. Polling, and calls whose results change, are left alone.",
    )
    LOOPING_TEXT = (
        "Text that repeats itself",
        "Catches a model that writes the same line or phrase over and over. Tables and other data pass.",
    )
    BUDGET = "Budget", "For each message of yours, across all subordinates. The model is told shortly before the end."
    STUCK = "When the model is stuck", "Let another model take over, and tell the programs that start a run."
    RECORDS = "History, records and speed", "What is kept, and how it looks."


@dataclass(frozen=True, eq=False)
class FormField:
    """How a setting appears in the form."""

    group: Group
    title: str
    help: str
    options: dict[str, str] = field(default_factory=dict)
    """A label for each choice."""
    rare: bool = False
    """Whether the setting stands behind "More settings"."""


_CONTROLS = {bool: "toggle", int: "number", float: "number", str: "text", list: "lines", Literal: "choice"}


def groups(model: type[BaseModel], choices: dict[str, dict[str, str]] | None = None) -> list[dict[str, Any]]:
    """Returns the form's groups with their fields.

    `choices` are the options of the settings whose values only the host knows.
    """
    found: dict[Group, dict[str, Any]] = {
        group: {"title": group.value[0], "help": group.value[1], "fields": [], "rare": []} for group in Group
    }
    choices = choices or {}
    for key, control, shown in _fields(model):
        # The options go as pairs to keep their order, since the host sorts the keys of a JSON object.
        options, control = list(choices.get(key, shown.options).items()), "choice" if key in choices else control
        entry = {"key": key, "title": shown.title, "help": shown.help, "type": control, "options": options}
        found[shown.group]["rare" if shown.rare else "fields"].append(entry)
    return list(found.values())


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, FormField]]:
    for name, info in model.model_fields.items():
        kind = get_origin(info.annotation) or info.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from _fields(kind, f"{name}.")
        else:
            yield prefix + name, _CONTROLS[kind], next(item for item in info.metadata if isinstance(item, FormField))
