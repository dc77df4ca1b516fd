"""A group of settings in which a bad value costs only its own key."""

import difflib
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from . import complaints


@dataclass(frozen=True)
class Rejected:
    key: str
    complaint: str
    given: Any


@dataclass
class Fallback:
    """The context of one validation."""

    defaults: dict[str, Any]
    problems: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True)
    key: ClassVar[str] = ""
    """The key under which the section stands in the file, or "" for the top level."""

    @classmethod
    def _named(cls, name: str) -> str:
        return f"{cls.key}.{name}" if cls.key else name

    @classmethod
    def _defaults(cls, fallback: Fallback) -> dict[str, Any]:
        return dict(fallback.defaults[cls.key] if cls.key else fallback.defaults)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, stored: Any, info: ValidationInfo) -> dict[str, Any]:
        fallback: Any = info.context
        if not isinstance(stored, dict):
            fallback.problems.append(f"{cls.key} is not a group of settings; using its defaults.")
            stored = {}
        for name in sorted(stored.keys() - cls.model_fields.keys()):
            if close := difflib.get_close_matches(name, cls.model_fields, n=1, cutoff=0.85):
                fallback.problems.append(f"{cls._named(name)} is not a setting; did you mean {cls._named(close[0])}?")
        # An emptied field means the default, except that a list may be empty.
        return {
            name: default
            if stored.get(name) is None or (stored[name] == "" and not isinstance(default, list))
            else stored[name]
            for name, default in cls._defaults(fallback).items()
        }

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, given: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        fallback: Any = info.context
        name = str(info.field_name)
        try:
            return validate(given)
        except ValidationError as error:
            complaint = complaints.about(error, cls.model_fields[name])
            fallback.problems.append(f"{cls._named(name)} {complaint}; using the default.")
            fallback.rejected.append(Rejected(cls._named(name), complaint, given))
            return cls._defaults(fallback)[name]
