"""Find what would leave a shell waiting for more of a command, by asking bash. The command is never run."""

import re
import subprocess

from .shell_reports import Report

MAX_LINES = 10_000
"""Agent Zero alone blocks for good on a longer command, and bash would take many seconds to read it as keys."""
_SECONDS = 5
_PRELUDE = 'shopt -s expand_aliases; eval "$1"; set -n\n'
_UNFINISHED = re.compile(r"unexpected EOF|unexpected end of file|delimited by end-of-file")
_LAST_BACKSLASH = re.compile(r"[^#]*(?<!\\)(?:\\\\)*\\")


def complaint(command: str, shell: Report) -> str:
    """Returns bash's message if the command must not be sent, or "". The shell's aliases and options count."""
    body = command.rstrip("\n")
    # The host puts a command of several lines into braces. The terminal takes a carriage return for a line break.
    is_grouped = "\n" in body
    if not is_grouped and body.endswith("\\") and _LAST_BACKSLASH.fullmatch(body):
        return "it ends in a backslash, which continues the line"
    typed = (f"{{\n{body}\n}}" if is_grouped else body).replace("\r", "\n")
    done = subprocess.run(
        ["/bin/bash", "-s", "--", shell.aliases],
        input=f"{_PRELUDE}{typed}\n".encode(errors="replace"),
        env={"BASHOPTS": shell.options},
        capture_output=True,
        timeout=_SECONDS,
        check=False,
    )
    message, skipped = done.stderr.decode(errors="replace"), 1 + is_grouped
    # The shell reports any other error in one line by itself. After an error inside braces, it would run the rest.
    if not _UNFINISHED.search(message) and not (is_grouped and done.returncode):
        return ""
    last = body.count("\n") + 1
    message = re.sub(r"line (\d+)", lambda found: f"line {min(max(1, int(found[1]) - skipped), last)}", message)
    return message.replace("/bin/bash: ", "").strip()
