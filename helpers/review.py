"""Judge a text outside a chat: for the command line, the diagnose tool and the dashboard."""

from typing import Any

from . import json_repair_library
from .core import proposal
from .core.catalog import STOCK_TOOLS, Catalog
from .core.judge import judge
from .core.verdict import Answer, Call, Refusal, Verdict, outcome, reasons


def review(
    text: str,
    catalog: Catalog = STOCK_TOOLS,
    *,
    use_dialects: bool = True,
    use_json_repair: bool = True,
    standard_mode: bool = False,
) -> Verdict:
    """Everything that a chat turn tries, short of asking the utility model."""
    verdict = judge(text, catalog, use_dialects=use_dialects)
    if use_json_repair and proposal.is_wanted(text, verdict):
        return json_repair_library.propose(text, catalog, standard_mode) or verdict
    return verdict


def report(verdict: Verdict) -> dict[str, Any]:
    call = verdict if isinstance(verdict, Call) else None
    return {
        "verdict": "call" if call else "answer" if isinstance(verdict, Answer) else "refusal",
        "outcome": outcome(verdict),
        "fixes": [str(fix) for fix in reasons(call)] if call else [],
        "cause": str(verdict.cause) if isinstance(verdict, Refusal) else None,
        "reason": explain(verdict),
        "dialect": (call.dialect or None) if call else None,
        "call": {**call.notes, "tool_name": call.name, "tool_args": call.args} if call else None,
        "answer": verdict.text if isinstance(verdict, Answer) else None,
    }


def explain(verdict: Verdict) -> str:
    dialect = f" ({verdict.dialect})" if isinstance(verdict, Call) and verdict.dialect else ""
    return ", ".join(reason.phrase + (dialect if reason == "dialect" else "") for reason in reasons(verdict))
