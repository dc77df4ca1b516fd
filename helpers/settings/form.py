"""The settings form, drawn from the model's fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, get_origin

from pydantic import BaseModel


class Group(Enum):
    REPLIES = (
        "Broken replies",
        "If a broken call can only mean one thing, the plugin repairs it. Otherwise it asks the model again.",
    )
    GUIDANCE = "Guidance for the model", "These settings help the model to send fewer broken replies."
    REPEATS = (
        "Repeated calls",
        "The plugin ends a turn that goes round in circles. It leaves polling and calls with new results alone.",
    )
    LOOPING_TEXT = (
        "Text that repeats itself",
        "The plugin notices when a model writes the same line or phrase over and over. Tables and other data pass.",
    )
    BUDGET = (
        "Budget",
        "These limits apply to each message that you send, and include the work of subordinates. "
        "The model is warned shortly before it reaches one.",
    )
    STUCK = "When the model is stuck", "The plugin stops the turn, unless another model can take over."
    RECORDS = "History, records and speed", "These settings say what is stored, and how replies are shown."


@dataclass(frozen=True, eq=False)
class FormField:
    """How a setting appears in the form."""

    group: Group
    title: str
    help: str
    options: dict[str, str] = field(default_factory=dict)
    """A label for each choice."""
    is_common: bool = False
    """Whether the form shows the setting at first. The others are folded under "Advanced"."""


_CONTROLS = {bool: "toggle", int: "number", float: "number", str: "text", list: "lines", Literal: "choice"}


def groups(model: type[BaseModel], choices: dict[str, dict[str, str]] | None = None) -> list[dict[str, Any]]:
    """Returns the form's groups, each with its common settings as `fields` and its advanced ones as `rare`.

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
        found[shown.group]["fields" if shown.is_common else "rare"].append(entry)
    return list(found.values())


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, FormField]]:
    for name, info in model.model_fields.items():
        kind = get_origin(info.annotation) or info.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from _fields(kind, f"{name}.")
        else:
            yield prefix + name, _CONTROLS[kind], next(item for item in info.metadata if isinstance(item, FormField))
