"""The calls inside `parallel`, and what became of them."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..parsing import strict
from ..verdict import Misread
from .stock import PARALLEL, SUBORDINATE

BATCH_KEYS = ("tool_calls", "calls", "items")
_JOB_DETAILS = re.compile(r'"(?:job_id|context_id|duration_seconds)": ?[^,\n]*')


@dataclass(frozen=True)
class Job:
    """A call inside `parallel` that has come to its end."""

    tool: str
    args: dict[str, Any]
    result: str
    raised: bool


def batch_key(tool: str, args: dict[str, Any]) -> str | None:
    """The argument that lists a batch's calls."""
    key = next((key for key in BATCH_KEYS if key in args), None) if tool == PARALLEL else None
    return key if key and isinstance(args[key], list) else None


def calls_inside(tool: str, args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return nested_calls(args) if tool == PARALLEL else []


def nested_calls(args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The calls inside a `parallel` call, or none unless every one of them can be read."""
    items = next((args[key] for key in BATCH_KEYS if key in args), None)
    if isinstance(items, str):
        try:
            items = strict.loads(items)
        except (ValueError, Misread):
            return []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return []
    calls = [
        (str(item.get("tool_name") or item.get("tool")), item.get("tool_args", item.get("args"))) for item in items
    ]
    return calls if all(isinstance(inner, dict) for _, inner in calls) else []


def delegates(tool: str, args: dict[str, Any]) -> bool:
    return any(name == SUBORDINATE for name, _ in calls_inside(tool, args) or [(tool, args)])


def finished_jobs(tool: str, args: dict[str, Any], result: str) -> list[Job]:
    calls = calls_inside(tool, args)
    try:
        reports = json.loads(result)["jobs"][-len(calls) :] if calls else []
    except (ValueError, KeyError, TypeError):
        return []
    return [
        Job(name, inner, str(report.get("error") or report.get("result")), "error" in report)
        for (name, inner), report in zip(calls, reports, strict=False)
        if report.get("state") in ("success", "error")
    ]


def without_job_details(tool: str, result: str) -> str:
    """A batch's report has fresh ids and timings each time."""
    return _JOB_DETAILS.sub("", result) if tool == PARALLEL else result
