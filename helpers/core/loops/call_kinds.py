"""What a call does: wait, read or edit."""

import re
from typing import Any

from ..verdict import Call
from ..work.batches import BATCH_KEYS
from ..work.stock import EDITORS, PARALLEL, WAIT, changes_nothing, editor_action

_SLEEPS = re.compile(r"(?:time\.)?sleep[ (]+[\d.]+[smh]?\)?|Start-Sleep[\w .-]*")
_WAITING_ACTIONS = ("wait", "await", "collect", "poll", "status", "scroll", "wheel", "wait_for_task")
_EDITING_WORDS = {"write", "patch", "edit", "save", "create", "update"}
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
_EDITS = re.compile(
    r"\bsed -i|\btee\b|\bpatch\b|\bgit apply\b|(?<![\d&=-])>>?\s*(?!&|/dev/null)[\w./~\"']|\.write\w*\("
)


def is_poll(tool: str, args: dict[str, Any]) -> bool:
    """Tells whether the call only waits, or reads while it waits, as in `sleep 5; tail build.log`."""
    if tool == PARALLEL:
        return "job_ids" in args and not any(args.get(key) for key in BATCH_KEYS)
    return (
        tool == WAIT
        or str(args.get("runtime", "")).strip().lower() == "output"
        or str(args.get("action", "")).lower() in _WAITING_ACTIONS
        or _is_only(args.get("code"), _SLEEPS, _WATCHES, _FILTERS, _READS)
    )


def reads_log_or_status(tool: str, args: dict[str, Any]) -> bool:
    """Tells whether the call only reads a log or a status, as `docker ps` does. Such a call counts as a poll."""
    if tool.startswith("text_editor"):
        return args.get("action") == "read" and str(args.get("path")).endswith((".log", ".out"))
    return _is_only(args.get("code"), _WATCHES, _FILTERS)


def only_looks(tool: str, args: dict[str, Any]) -> bool:
    """Tells whether the call does nothing but wait or read. So does an empty command."""
    code = args.get("code")
    reads = any(_is_only(code, needed, _WATCHES, _FILTERS, _READS) for needed in (_WATCHES, _READS))
    return reads or code == "" or is_poll(tool, args) or changes_nothing(Call(tool, args))


def _is_only(code: Any, needed: re.Pattern[str], *harmless: re.Pattern[str]) -> bool:
    """Tells whether the code writes nothing, has a `needed` command, and otherwise has only `harmless` ones."""
    if not isinstance(code, str) or len(code) >= 500 or _WRITES.search(code):
        return False
    parts = [part.strip() for part in re.split(r"&&|[;|\n]", code) if part.strip()]
    return any(map(needed.fullmatch, parts)) and all(
        any(pattern.fullmatch(part) for pattern in (needed, *harmless)) for part in parts
    )


def is_named_as_reading(tool: str) -> bool:
    """Tells whether the tool's name says that it only reads, as `get_job` and `build_status` do."""
    return _READING_NAME.search(tool) is not None


def may_change_files(command: str) -> bool:
    """Tells whether the command looks as if it writes a file, as `sed -i` and `>` do."""
    return _EDITS.search(command) is not None


def edits(tool: str, args: dict[str, Any]) -> bool:
    """Tells whether the call seems to change a file or a record, by its code, its action or its tool's name."""
    code = args.get("code")
    action = str(args.get("action", "")).lower()
    if isinstance(code, str):
        return may_change_files(code)
    if tool.partition(":")[0] in EDITORS:
        return editor_action(tool, args) != "read"
    return action in _EDITING_WORDS if action else not _EDITING_WORDS.isdisjoint(re.split(r"[\W_]", tool.lower()))
