"""Settings: stored values laid over default_config.yaml, each checked once."""

import copy
import difflib
import json
import math
import re
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache
from typing import Any, Literal, NewType, get_args, get_origin, get_type_hints

import yaml

from . import paths

Regex = NewType("Regex", str)
PromptPath = NewType("PromptPath", str)

MAX_INDENT = 16
_MAX_PROMPT_BYTES = 64 * 1024
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Cascade:
    mode: Literal["utility_repair", "off"]
    trigger: int
    max_per_streak: int
    max_total_per_chat: int
    timeout_s: float
    system_prompt_path: PromptPath


@dataclass(frozen=True)
class Degeneracy:
    enabled: bool
    mode: Literal["ask", "refuse", "warn"]
    allow_tools: list[str]
    ask_seconds: float
    incidents: int
    max_rounds: int


@dataclass(frozen=True)
class Settings:
    enabled: bool
    primary_cascade_enabled: bool
    process_tools_fallback: bool
    dialects_enabled: bool
    json_repair_enabled: bool
    use_standard_mode: bool
    plain_text: Literal["answer", "thought"]
    cascade: Cascade
    quote_rules_enabled: bool
    quote_rules_path: PromptPath
    clarify_misformat_warning: bool
    reset_unusable_loop_on_warning: bool
    give_up_after: int
    install_overrides_consecutive_floor: bool
    consecutive_unusable_floor: int
    beautify_enabled: bool
    indent: int
    minify: bool
    update_log: bool
    suppress_xml: bool
    tool_repeat_guard_enabled: bool
    tool_repeat_warn_threshold: int
    tool_repeat_stop_threshold: int
    tool_repeat_action: Literal["warn", "stop", "warn_then_stop"]
    tool_repeat_normalize_args: bool
    tool_repeat_error_patterns: list[Regex]
    tool_repeat_ignored_tools: list[str]
    degeneracy: Degeneracy
    stream_coalescing: bool
    stats_enabled: bool
    verbose: bool


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    problems: tuple[str, ...]
    stored: dict[str, Any]

    def as_dict(self) -> dict[str, Any]:
        """Every setting, and whatever else was stored: saving this loses no key."""
        return merged(self.stored, asdict(self.settings))


@cache
def _defaults() -> dict[str, Any]:
    return dict(yaml.safe_load((paths.ROOT / "default_config.yaml").read_text("utf-8")))


def defaults() -> dict[str, Any]:
    return copy.deepcopy(_defaults())


def from_file(data: bytes) -> Loaded:
    try:
        return load(json.loads(paths.decode(data).strip() or "{}"))
    except (ValueError, RecursionError) as error:
        return unreadable(str(error))


def unreadable(why: str) -> Loaded:
    return Loaded(load({}).settings, (f"config.json cannot be read ({why}); using the defaults.",), {})


def load(stored: Any) -> Loaded:
    if not isinstance(stored, dict):
        return unreadable("it is not a JSON object")
    problems: list[str] = []
    stored = merged({}, stored)
    return Loaded(_section(Settings, stored, _defaults(), "", problems), tuple(problems), stored)


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay changes over a config. A key may be dotted, and in any letter case."""
    result = copy.deepcopy(base)
    for written, value in changes.items():
        key, dot, rest = str(written).strip().lower().partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, dict):
            value = merged(result[key] if isinstance(result.get(key), dict) else {}, value)
        result[key] = value
    return result


def read_prompt(path: str) -> str:
    """Raises OSError or ValueError. A relative path starts at the plugin's folder."""
    file = paths.ROOT / path.replace("\\", "/")
    if not file.is_file() or file.stat().st_size > _MAX_PROMPT_BYTES:
        raise ValueError("does not name a text file of at most 64 KB")
    return paths.decode(file.read_bytes()).replace("\r\n", "\n").strip()


def prompt_files(settings: Settings) -> tuple[str, ...]:
    return settings.quote_rules_path, settings.cascade.system_prompt_path


def _section(kind: Any, stored: dict[str, Any], fallback: dict[str, Any], prefix: str, problems: list[str]) -> Any:
    values = {}
    for key, hint in get_type_hints(kind).items():
        given, default = stored.get(key), fallback[key]
        if is_dataclass(hint):
            if not isinstance(given, dict | None):
                problems.append(f"{key} is not a group of settings; using its defaults.")
            values[key] = _section(hint, given if isinstance(given, dict) else {}, default, f"{key}.", problems)
            continue
        try:
            left_out = given is None or (given == "" and get_origin(hint) is not list)
            values[key] = _value(hint, default if left_out else given)
            if key == "indent" and values[key] > MAX_INDENT:
                raise ValueError(f"is over {MAX_INDENT}")
        except (ValueError, OSError) as error:
            problems.append(f"{prefix}{key} {error}; using the default.")
            values[key] = default
    for key in stored.keys() - values.keys() - {"system_prompt"}:
        if close := difflib.get_close_matches(key, values, n=1, cutoff=0.85):
            problems.append(f"{prefix}{key} is not a setting; did you mean {prefix}{close[0]}?")
    return kind(**values)


def _value(hint: Any, given: Any) -> Any:
    """Messages leave the value out: it could be a secret pasted into the wrong field."""
    word = str(given).strip().lower()
    if hint is bool:
        if word not in _FLAGS:
            raise ValueError("is neither true nor false")
        return _FLAGS[word]
    if hint in (int, float):
        return _number(word, whole=hint is int)
    if get_origin(hint) is Literal:
        # YAML reads an unquoted off as false.
        choice = "off" if given is False else word
        if choice not in get_args(hint):
            raise ValueError(f"is not one of {', '.join(get_args(hint))}")
        return choice
    if get_origin(hint) is list:
        return _list(get_args(hint)[0], given)
    if not isinstance(given, str):
        raise ValueError("is not a path")
    read_prompt(given.strip())
    return given.strip()


def _number(word: str, whole: bool) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or number < 0 or (whole and not number.is_integer()):
        raise ValueError(f"is not a {'whole ' if whole else ''}number of 0 or more")
    return int(number) if number.is_integer() else number


def _list(item_hint: Any, given: Any) -> list[str]:
    if isinstance(given, str):
        given = given.splitlines() if item_hint is Regex else re.split(r"[,;\s]+", given)
    if not isinstance(given, list) or not all(isinstance(item, str) for item in given):
        raise ValueError("is not a list of texts")
    items = [item if item_hint is Regex else item.strip() for item in given if item.strip()]
    for number, item in enumerate(items if item_hint is Regex else (), 1):
        try:
            re.compile(item)
        except (re.error, OverflowError) as error:
            raise ValueError(f"has a bad regular expression as entry {number} ({error})") from None
    return items
