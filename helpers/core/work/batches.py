"""The calls inside `parallel`, and what became of them."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..replies.json import strict
from ..verdict import Misread
from .stock import PARALLEL

BATCH_KEYS = ("tool_calls", "calls", "items")
_JOB_DETAILS = re.compile(r'"(?:job_id|context_id|duration_seconds)": ?[^,\n]*')


@dataclass(frozen=True)
class Report:
    """What the result of a `parallel` call says of one job."""

    job_id: str
    state: str
    result: str


def batch_key(tool: str, args: dict[str, Any]) -> str | None:
    """Returns the name of the argument that lists a `parallel` call's calls, or None if there is no such list."""
    key = next((key for key in BATCH_KEYS if key in args), None) if tool == PARALLEL else None
    return key if key and isinstance(args[key], list) else None


def calls_inside(tool: str, args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Returns the name and arguments of each call inside a `parallel` call. Any other tool holds none."""
    return nested_calls(args) if tool == PARALLEL else []


def nested_calls(args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Returns the calls in the arguments of a `parallel` call, or none unless every one of them can be read."""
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


def reports(result: str) -> list[Report]:
    """Returns the jobs that the result of a `parallel` call lists. Those that the call has started come last."""
    try:
        return [
            Report(str(job.get("job_id")), str(job["state"]), str(job.get("error") or job.get("result") or ""))
            for job in json.loads(result)["jobs"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []


def without_job_details(tool: str, result: str) -> str:
    """Removes the ids and timings from the result of a `parallel` call, since they differ each time."""
    return _JOB_DETAILS.sub("", result) if tool == PARALLEL else result
