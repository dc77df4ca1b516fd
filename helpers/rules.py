"""The settings that bear on a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

from . import defaults
from .core.work import stock


@dataclass(frozen=True)
class Rules:
    """A case file stores these under the names that they have here."""

    judge_every_reply: bool
    safety_net: bool
    use_dialects: bool
    use_json_repair: bool
    standard_mode: bool
    plain_text_is_answer: bool
    trust_text_around_call: bool
    learns_narration: bool
    check_calls: bool
    check_edits: bool
    nudge_unfinished: bool
    find_loops: bool
    looping_call_runs: bool
    spared_tools: tuple[str, ...]

    @classmethod
    def of(cls, setting: Callable[[str], Any]) -> Self:
        """Builds the rules with a function that gives the value of a setting."""
        return cls(
            judge_every_reply=setting("enabled") and setting("primary_cascade_enabled"),
            safety_net=setting("enabled") and setting("process_tools_fallback"),
            use_dialects=setting("dialects_enabled"),
            use_json_repair=setting("json_repair_enabled"),
            standard_mode=setting("use_standard_mode"),
            plain_text_is_answer=setting("plain_text") == "answer",
            trust_text_around_call=setting("text_around_call") == "run",
            learns_narration=setting("learn_narration"),
            check_calls=setting("check_calls_enabled"),
            check_edits=setting("check_edits_enabled"),
            nudge_unfinished=setting("nudge_unfinished"),
            find_loops=setting("enabled") and setting("degeneracy.enabled"),
            looping_call_runs=setting("degeneracy.mode") == "warn",
            spared_tools=(*stock.OWN_TOOLS, *setting("degeneracy.allow_tools")),
        )


@cache
def default_rules(**changes: Any) -> Rules:
    """Returns the rules of a fresh install, with any changes."""
    return replace(Rules.of(defaults.value), **changes)
