"""What a tool's result, or a warning of the host's, says."""

import re
from typing import Any

_UNFINISHED = r"(?:running|pending|queued|processing|in[ _-]progress|not ready)"
# "Running 3 tests" reports what was done, not a state.
_RUNNING = re.compile(rf"(?im)(?<!not )(?!^running \w)\b{_UNFINISHED}\b")
_RUNNING_VALUE = re.compile(rf'(?i)": ?"{_UNFINISHED}"')
# The second is what a busy terminal says if its job seems to wait for input. A command that ran has a longer wait.
_BUSY = re.compile(
    r"(?:Terminal session \S+ might be still running\.|Potential dialog detected[^\n]* after 1 seconds)[^\n]*\s*\Z"
)
_SILENT = re.compile(
    r"(?i)\s*(?:|ok|done|true|success\w*|(?!fail|denied|refus|reject|abort|kill|unchang)[a-z]+ed(?: successfully)?"
    r"|\[SYSTEM: No output returned[^\n]*)[.!]?\s*"
)
_SHELL_PROMPT = re.compile(r"(?m)^(?:\(\S+\) )?\S+@\S+[#$] *\Z")
_EDIT_ERROR = re.compile(r"error (?:patching|writing) .*?: ([^:\n]+)")
_UNKNOWN_TOOL = re.compile(r"Tool \S* not found")


def says_still_running(result: str) -> bool:
    """Tells whether the result says that a job is still going. A long one must say so in a value of its JSON."""
    return (_RUNNING if len(result) < 500 else _RUNNING_VALUE).search(result) is not None


def edit_failure(result: str) -> str:
    """Returns why the editor rejected an edit, without the text that it quotes, or "" for any other result."""
    found = _EDIT_ERROR.match(result)
    return found[1] if found else ""


def says_terminal_busy(args: dict[str, Any], result: str) -> bool:
    """Tells whether the command did not run because the terminal was still busy.

    After a time-out the host says "Process might be still running". That does not count, since the command ran.
    """
    return (
        "code" in args
        and str(args.get("runtime", "")).strip().lower() != "output"
        and bool(_BUSY.search(result[-400:]))
    )


def says_nothing(result: str) -> bool:
    """Tells whether the result is empty, or says only that the call worked."""
    return len(result) < 300 and _SILENT.fullmatch(_SHELL_PROMPT.sub("", result.strip())) is not None


def says_unknown_tool(result: str) -> bool:
    return _UNKNOWN_TOOL.match(result) is not None


def says_repeated(warning: str) -> bool:
    return "sent the same message again" in warning
