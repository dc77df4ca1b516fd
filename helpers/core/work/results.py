"""What a tool's result, or a warning of the host's, says."""

import re
from collections.abc import Sequence

from ..verdict import fingerprint

_END = 4000
"""The characters that are read at each end of a long result."""
_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*|\b\d\d?:\d\d:\d\d[\d.,]*"
    r"|\b\d{1,9}(?:\.\d+)? ?(?:[mµn]s|s|secs?|seconds)\b"
    r"|\b(?:pid|request[ _-]?id)\W{1,3}[\w-]+"
    r"|\b(?:attempt|try|retry|iteration|elapsed|uptime|timestamp|nonce)\W{1,3}\d[\d.]*",
    re.I,
)
_ID = re.compile(r"\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}-[0-9a-f-]{27}\b", re.I)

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
_ANY_PROMPT = re.compile(r"(?:[\w.-]+@[\w.-]+:[^\n#$]*|\(venv\)[^\n]*|^(?:bash-[\d.]+|└─)?)[#$] *\Z", re.M)
_SYSTEM_NOTE = re.compile(r"\[SYSTEM: [^\n]*\s*\Z")
# The editor says this twice where the file has not been read.
_EDIT_ERROR = re.compile(r"(?:error (?:patching|writing) .*?: ){1,2}([^:\n]+)")
_MISSED = re.compile(r"error patching (.+?): (?:old_text not found|old_text matched|context not found)")
_UNKNOWN_TOOL = re.compile(r"Tool \S* not found")


def says_still_running(result: str) -> bool:
    """Tells whether the result says that a job is still going. A long one must say so in a value of its JSON."""
    return (_RUNNING if len(result) < 500 else _RUNNING_VALUE).search(result) is not None


def edit_failure(result: str) -> str:
    """Returns why the editor rejected an edit, without the text that it quotes, or "" for any other result."""
    found = _EDIT_ERROR.match(result)
    return found[1] if found else ""


def missed_file(result: str) -> str:
    """Returns the path of a patch whose old text is not in its file exactly once, or "" for any other result."""
    return found[1] if (found := _MISSED.match(result)) else ""


def says_terminal_busy(result: str) -> bool:
    """Tells whether the host has dropped a command because it took the terminal for busy.

    After a time-out the host says "Process might be still running". That does not count, since the command ran.
    """
    return _BUSY.search(result[-400:]) is not None


def digest(result: str, has_failed: bool = False) -> str:
    """Returns a hash of the result, without the parts that change although nothing has happened.

    A clock or a count of tries is no progress. A new id is progress, since something was made, unless the call failed.
    The editor quotes a patch that it rejects, which would make every miss look like a new error.
    """
    if reason := edit_failure(result):
        result = result.partition(reason)[0] + reason
    return fingerprint(_VOLATILE.sub("", _ID.sub("", result) if has_failed else result))


def shortened(text: str) -> str:
    """Shortens a long text to its two ends and a hash, so that texts that differed in the middle still differ.

    The cuts are at line breaks, so that no secret is cut in two.
    """
    if len(text) <= 3 * _END:
        return text
    start, end = text[:_END].rpartition("\n")[0], text[-_END:].partition("\n")[2]
    return f"{start}\n[… left out: {digest(text)} …]\n{end}"


def matches(result: str, patterns: Sequence[str]) -> bool:
    """Tells whether one of the user's patterns matches. It may be slow, so it sees only the ends of a long result."""
    text = result.strip()
    text = text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
    return any(re.search(pattern, text, re.I) for pattern in patterns)


def ends_at_prompt(result: str) -> bool | None:
    """Tells whether the terminal's output ends in a shell's prompt. None if the result has no output of its own."""
    output = _SYSTEM_NOTE.sub("", result).strip()
    return _ANY_PROMPT.search(output[-300:]) is not None if output else None


def says_nothing(result: str) -> bool:
    """Tells whether the result is empty, or says only that the call worked."""
    return len(result) < 300 and _SILENT.fullmatch(_SHELL_PROMPT.sub("", result.strip())) is not None


def says_unknown_tool(result: str) -> bool:
    return _UNKNOWN_TOOL.match(result) is not None


def says_repeated(warning: str) -> bool:
    return "sent the same message again" in warning
