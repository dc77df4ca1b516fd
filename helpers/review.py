"""The reviewer with json_repair added, and its verdicts in words."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from . import json_repair_library
from .core.attempts import CallRules
from .core.catalog import STOCK_TOOLS, Catalog
from .core.loops.progress import Limit
from .core.reviewer import BasicReviewer, Rules
from .core.verdict import Answer, Call, Fix, Refusal, Verdict, outcome, reasons

# The wheel has neither the settings nor the libraries that they need.
if TYPE_CHECKING:
    from .settings import Settings


class Reviewer(BasicReviewer):
    def proposals(self, text: str) -> Iterable[str]:
        return json_repair_library.proposals(text, self.rules.standard_mode)


def call_rules(settings: "Settings") -> CallRules:
    action = settings.tool_repeat_action
    return CallRules(
        Limit(
            warn=0 if action == "stop" else settings.tool_repeat_warn_threshold,
            stop=0 if action == "warn" else settings.tool_repeat_stop_threshold,
        ),
        tuple(settings.tool_repeat_error_patterns),
        tuple(settings.tool_repeat_ignored_tools),
        settings.tool_repeat_normalize_args,
    )


def review(
    text: str,
    catalog: Catalog = STOCK_TOOLS,
    *,
    use_dialects: bool = True,
    use_json_repair: bool = True,
    standard_mode: bool = False,
) -> Verdict:
    """Returns the verdict that a chat with otherwise default settings would give on the text."""
    rules = Rules(use_dialects=use_dialects, use_json_repair=use_json_repair, standard_mode=standard_mode)
    return Reviewer(rules, catalog).review(text)


def report(verdict: Verdict) -> dict[str, Any]:
    """Returns the verdict as JSON values, for routes, case files and the command line."""
    call = verdict if isinstance(verdict, Call) else None
    if call:
        kind = "call"
    elif isinstance(verdict, Answer):
        kind = "answer"
    else:
        kind = "refusal"
    return {
        "verdict": kind,
        "outcome": outcome(verdict),
        "fixes": [str(fix) for fix in reasons(call)] if call else [],
        "cause": str(verdict.cause) if isinstance(verdict, Refusal) else None,
        "reason": explain(verdict),
        "dialect": (call.dialect or None) if call else None,
        "call": {**call.notes, "tool_name": call.name, "tool_args": call.args} if call else None,
        "answer": verdict.text if isinstance(verdict, Answer) else None,
    }


def explain(verdict: Verdict, label: Callable[[str], str] = str) -> str:
    """Returns a verdict's fixes or its cause in words. `label` is applied to the names that the model chose."""
    dialect = f" ({verdict.dialect})" if isinstance(verdict, Call) and verdict.dialect else ""
    if isinstance(verdict, Refusal) and verdict.detail:
        return verdict.detail.fault.phrase.format_map(verdict.detail.labelled(label))
    return ", ".join(reason.phrase + (dialect if reason == Fix.DIALECT else "") for reason in reasons(verdict))
