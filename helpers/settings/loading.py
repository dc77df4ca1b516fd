"""Stored values, laid over default_config.yaml and checked once."""

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from .. import paths
from .model import Settings
from .section import Fallback, Rejected, Section


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    problems: tuple[str, ...]
    stored: dict[str, Any]
    rejected: tuple[Rejected, ...] = ()
    is_unreadable: bool = False

    def as_dict(self) -> dict[str, Any]:
        """Returns every setting, and whatever else was stored, so that saving the result loses no key."""
        return merged(self.stored, self.settings.model_dump())

    def without_defaults(self) -> dict[str, Any]:
        """Returns what was stored, less the settings that equal their defaults. Bad values and other keys stay."""
        rejected = {each.key for each in self.rejected}

        def differing(stored: dict[str, Any], used: dict[str, Any], default: dict[str, Any], prefix: str) -> Any:
            kept = {}
            for key, value in stored.items():
                if isinstance(value, dict) and isinstance(default.get(key), dict):
                    if group := differing(value, used[key], default[key], f"{key}."):
                        kept[key] = group
                elif key not in default or used[key] != default[key] or prefix + key in rejected:
                    kept[key] = value
            return kept

        return dict(differing(self.stored, self.settings.model_dump(), _defaults(), ""))


class BrokenDefaults(Exception):
    """Raised if default_config.yaml cannot be used. Its text says why, and what to do."""

    def __init__(self, why: str) -> None:
        super().__init__(f"default_config.yaml {why}. Correct that file, or install the plugin again.")


@cache
def _defaults() -> dict[str, Any]:
    """Reads the file once. A failure is not kept, so a corrected file takes effect at once."""
    try:
        return _checked_defaults(paths.decode((paths.ROOT / "default_config.yaml").read_bytes()))
    except (OSError, ValueError) as error:
        raise BrokenDefaults(f"cannot be read ({getattr(error, 'strerror', error)})") from None


def _checked_defaults(text: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise BrokenDefaults(f"is not valid YAML{f' at line {mark.line + 1}' if mark else ''}") from None
    if missing := next(_missing(Settings, found), None):
        raise BrokenDefaults(f"lacks the setting {missing}")
    checked = Settings.model_validate({}, context=(fallback := Fallback(found)))
    if fallback.rejected:
        raise BrokenDefaults(f"has a bad value: {fallback.rejected[0].key} {fallback.rejected[0].complaint}")
    return checked.model_dump()


def _missing(model: type[Section], values: Any) -> Iterator[str]:
    for name, info in model.model_fields.items():
        if not isinstance(values, dict) or name not in values:
            yield name
        elif isinstance(info.annotation, type) and issubclass(info.annotation, Section):
            yield from (f"{name}.{inner}" for inner in _missing(info.annotation, values[name]))


def check_defaults() -> None:
    """Raises BrokenDefaults if default_config.yaml cannot be used."""
    _defaults()


def defaults() -> dict[str, Any]:
    return copy.deepcopy(_defaults())


def from_file(data: bytes) -> Loaded:
    try:
        if not (text := paths.decode(data).strip()):
            return Loaded(load({}).settings, ("config.json is empty; using the defaults.",), {})
        return load(json.loads(text))
    except (ValueError, RecursionError) as error:
        return unreadable(str(error))


def unreadable(why: str) -> Loaded:
    """Returns the default settings, with the problem that the file cannot be read."""
    return Loaded(
        load({}).settings, (f"config.json cannot be read ({why}); using the defaults.",), {}, is_unreadable=True
    )


def load(stored: Any) -> Loaded:
    if not isinstance(stored, dict):
        return unreadable("it is not a JSON object")
    stored, fallback = merged({}, stored), Fallback(defaults())
    settings = Settings.model_validate(stored, context=fallback)
    return Loaded(settings, tuple(fallback.problems), stored, tuple(fallback.rejected))


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Returns the config with the changes laid over it.

    A key may be in any letter case, and dotted, as in `budget.max_tokens`.
    """
    result = copy.deepcopy(base)
    for written, value in changes.items():
        key, dot, rest = str(written).strip().lower().partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, dict):
            value = merged(result[key] if isinstance(result.get(key), dict) else {}, value)
        result[key] = value
    return result


def prompt_files(settings: Settings) -> tuple[str, ...]:
    return settings.quote_rules_path, settings.cascade.system_prompt_path
