"""Stored values, laid over default_config.yaml and checked once."""

import copy
import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from .. import paths
from .model import Settings
from .section import Fallback, Rejected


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


@cache
def _defaults() -> dict[str, Any]:
    return dict(yaml.safe_load((paths.ROOT / "default_config.yaml").read_text("utf-8")))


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
