"""What we know of Agent Zero's own tools, and of ours."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..reading import strict
from ..verdict import Call, Misread

RESPONSE, PARALLEL, WAIT, SUBORDINATE = "response", "parallel", "wait", "call_subordinate"
OWN_TOOLS = ("degeneracy_check", "misformat_diagnose")
"""They are handed exactly the text that a guard would object to."""
STOP_HEADLINE = "Stopped by Misformat Guard"
"""Of the answer that we put in place of the model's."""
CHOICE_KEYS = ("runtime", "action", "method")
"""Arguments whose value is one word from a list."""
NATIVE_BATCH = "parallel_tool_calls"
"""No tool: the name under which the host streams several native calls."""
STAND_INS = {
    "code_execution_tool": "shell bash sh terminal run exec execute command cmd python script grep ls cat list files",
    "text_editor": "file read write edit create open save replace",
    "search_engine": "web google find lookup",
    RESPONSE: "answer final finish reply respond done say",
    "call_subordinate": "delegate agent subagent",
}
"""Words in the names that models make up for a tool. They only shape the advice in a refusal."""

_SLEEPS = re.compile(r"(?:time\.)?sleep[ (]+[\d.]+[smh]?\)?|Start-Sleep[\w .-]*")
_WAITING_ACTIONS = ("wait", "await", "collect", "poll", "status", "scroll", "wheel", "wait_for_task")
_BATCH_KEYS = ("tool_calls", "calls", "items")
_WATCHES = re.compile(
    r"(?:sudo )?(?:tail|ps|pgrep|jobs|top -b\S*|journalctl|nvidia-smi|squeue|(?:systemctl|supervisorctl|pm2) status"
    r"|service \S+ status|docker(?: compose)? (?:ps|logs)|kubectl (?:get|logs|rollout status))(?: .*)?"
    r"|(?:cat|grep|wc|curl)\b.*(?:\.log|\.out|\blogs?|status|progress|health\w*)\b.*"
)
_FILTERS = re.compile(r"(?:cd|echo|grep|head|tail|wc|sort|awk|cut|jq|date|true)(?: .*)?")
_READS = re.compile(r"(?:cat|ls|stat|test|du|df)(?: .*)?|import time")
_WRITES = re.compile(
    r"(?<![\d&])>(?!&|\s*/dev/null)|<<|\s(?:-X|--request)\s*+(?!GET)|\s(?:-d|--data|--json|--form|--upload-file)\b"
    r"|\$\(|`|(?<![&>])&(?![&>])|\bsystem\("
)
_READING_NAME = re.compile(
    r"(?:^|\.)(?:(?:get|check|poll|read|wait|describe)(?:_|$)|(?:(?:job|task|run|build)_)?status$)"
)
_RUNNING = re.compile(r"(?i)(?<!not )\b(?:running|pending|queued|processing|in[ _-]progress|not ready)\b")
_EDITS = re.compile(
    r"\bsed -i|\btee\b|\bpatch\b|\bgit apply\b|(?<![\d&=-])>>?\s*(?!&|/dev/null)[\w./~\"']|\.write\w*\("
)
_BUSY = re.compile(r"Terminal session \S+ might be still running\.[^\n]*\s*\Z")
_SILENT = re.compile(
    r"(?i)\s*(?:|ok|done|true|success\w*|(?!fail|denied|refus|reject|abort|kill|unchang)[a-z]+ed(?: successfully)?"
    r"|\[SYSTEM: No output returned[^\n]*)[.!]?\s*"
)
_SHELL_PROMPT = re.compile(r"(?m)^(?:\(\S+\) )?\S+@\S+[#$] *\Z")
_JOB_DETAILS = re.compile(r'"(?:job_id|context_id|duration_seconds)": ?[^,\n]*')
_UNKNOWN_TOOL = re.compile(r"Tool \S* not found")


@dataclass(frozen=True)
class Job:
    """A call inside `parallel` that has come to its end."""

    tool: str
    args: dict[str, Any]
    result: str
    raised: bool


def answer_call(text: str, **notes: str) -> Call:
    return Call(RESPONSE, {"text": text}, notes)


def answer_of(call: Call) -> Any:
    """What a call to `response` would show; None for any other call."""
    return call.args.get("text", call.args.get("message")) if call.name == RESPONSE else None


def is_poll(tool: str, args: dict[str, Any]) -> bool:
    """It only waits, or reads while it waits."""
    if tool == PARALLEL:
        return "job_ids" in args and not any(args.get(key) for key in _BATCH_KEYS)
    return (
        tool == WAIT
        or str(args.get("runtime", "")).strip().lower() == "output"
        or str(args.get("action", "")).lower() in _WAITING_ACTIONS
        or _is_only(args.get("code"), _SLEEPS, _WATCHES, _FILTERS, _READS)
    )


def reads_log_or_status(tool: str, args: dict[str, Any]) -> bool:
    """A poll in all but name."""
    if tool.startswith("text_editor"):
        return args.get("action") == "read" and str(args.get("path")).endswith((".log", ".out"))
    return _is_only(args.get("code"), _WATCHES, _FILTERS)


def _is_only(code: Any, needed: re.Pattern[str], *harmless: re.Pattern[str]) -> bool:
    if not isinstance(code, str) or len(code) >= 500 or _WRITES.search(code):
        return False
    parts = [part.strip() for part in re.split(r"&&|[;|\n]", code) if part.strip()]
    return any(map(needed.fullmatch, parts)) and all(
        any(pattern.fullmatch(part) for pattern in (needed, *harmless)) for part in parts
    )


def is_named_as_reading(tool: str) -> bool:
    return _READING_NAME.search(tool) is not None


def says_still_running(result: str) -> bool:
    return len(result) < 500 and _RUNNING.search(result) is not None


def edits(tool: str, args: dict[str, Any]) -> bool:
    code = args.get("code")
    action = str(args.get("action", "")).lower()
    if isinstance(code, str):
        return _EDITS.search(code) is not None
    changes = action in ("write", "patch", "edit", "create", "update") or re.search("write|edit|save|create", tool)
    return bool(changes) or (tool.startswith("text_editor") and action != "read")


def delegates(tool: str, args: dict[str, Any]) -> bool:
    return any(name == SUBORDINATE for name, _ in calls_inside(tool, args) or [(tool, args)])


def subject(args: dict[str, Any]) -> str:
    """The arguments that tell a person which call this was."""
    named = [args[key] for key in ("action", "path", "url", "code", "query", "message") if key in args]
    return " ".join(str(value) for value in named or args.values())


def says_terminal_busy(args: dict[str, Any], result: str) -> bool:
    """The command did not run. After a time-out the host says "Process might be still running", and it did."""
    return (
        "code" in args
        and str(args.get("runtime", "")).strip().lower() != "output"
        and bool(_BUSY.search(result[-400:]))
    )


def says_nothing(result: str) -> bool:
    return len(result) < 300 and _SILENT.fullmatch(_SHELL_PROMPT.sub("", result.strip())) is not None


def says_unknown_tool(result: str) -> bool:
    return _UNKNOWN_TOOL.match(result) is not None


def says_repeated(warning: str) -> bool:
    return "sent the same message again" in warning


def written_file(tool: str, args: dict[str, Any]) -> str | None:
    """The content, if the call replaces a whole file."""
    name, _, action = tool.partition(":")
    writes = (
        name in ("text_editor", "text_editor_remote") and str(args.get("action", action)).strip().lower() == "write"
    )
    return args["content"] if writes and isinstance(args.get("content"), str) else None


def batch_key(tool: str, args: dict[str, Any]) -> str | None:
    """The argument that lists a batch's calls."""
    key = next((key for key in _BATCH_KEYS if key in args), None) if tool == PARALLEL else None
    return key if key and isinstance(args[key], list) else None


def calls_inside(tool: str, args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return nested_calls(args) if tool == PARALLEL else []


def nested_calls(args: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The calls inside a `parallel` call, or none unless every one of them can be read."""
    items = next((args[key] for key in _BATCH_KEYS if key in args), None)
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
