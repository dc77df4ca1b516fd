"""Have a local bash report the end of every job, with its exit status and its folder.

The shell writes to a file that has no name, so nothing is left behind and no program's output can imitate a report.
"""

import contextlib
import os
import re
import shlex
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

_DESCRIPTOR = 187
"""A number that scripts do not use for files of their own."""
_PARTS = (
    r'\printf "\1%s\0%s\0%s\0%s\0" "$?" "$$" "$PWD" "$BASHOPTS"',
    r"\jobs -rp",
    r'\printf "\0"',
    r"\alias -p",
    r'\printf "\0"',
)
# Each part is redirected by itself, which keeps out what a DEBUG trap prints before it.
_REPORT = "{ " + "".join(f"{part} >&{_DESCRIPTOR}; " for part in _PARTS) + "} >/dev/null 2>&1 || :"
_WRITTEN = re.compile(rb"\x01(\d+)\0(\d+)\0([^\0]*+)\0([^\0]*+)\0([\d\s]*+)\0([^\0]*+)\0")
_READING_A_TERMINAL = ("wait_woken", "n_tty_read")


@dataclass(frozen=True)
class Report:
    status: int = 0
    pid: int = 0
    folder: str = ""
    options: str = ""
    background: tuple[int, ...] = ()
    """The processes that were started with `&` and were still running."""
    aliases: str = ""


@dataclass
class Job:
    """A command that was sent to the shell, and whose end the model has not been told of."""

    code: str
    reports_before: int
    started: float = field(default_factory=time.monotonic)
    last_output: str = ""
    is_nested: bool = False
    """It has shown a prompt of its own, as `ssh` or another shell does. What runs inside it is not known."""
    was_waited_for: bool = False

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self.started)


class ShellReports:
    def __init__(self) -> None:
        self._file = tempfile.NamedTemporaryFile(prefix="misformat-guard-", buffering=0)  # noqa: SIM115
        self._descriptor, self._unread = os.fdopen(os.dup(self._file.fileno()), "rb", buffering=0), b""
        self.count, self.last = 0, Report()
        self.job: Job | None = None

    def set_up_line(self, folder: str) -> str:
        """Returns the line that prepares a new shell.

        From bash 5.1 on, PROMPT_COMMAND is a list, whose last item survives when a script sets the variable.
        Completion would eat the tabs of a command, and history expansion would act on its `!`.
        """
        file = shlex.quote(self._file.name)
        steps = [
            # We may have given up on a slow shell and deleted the file. It must not be made again.
            f"[ -O {file} ] && exec {_DESCRIPTOR}>>{file}",
            f"PROMPT_COMMAND[99]={shlex.quote(_REPORT)}",
            "set +H",
            "bind 'set disable-completion on'",
            "history -d -1",
            *([f"cd -- {shlex.quote(folder)}"] if folder else []),
            ":",
        ]
        return "; ".join(steps)

    def remove_name(self) -> None:
        """Deletes the file. It lives on for the shell and for us, who have it open."""
        self._file.close()

    def read(self) -> None:
        written = self._unread = self._unread + self._descriptor.read()
        for found in _WRITTEN.finditer(written):
            status, pid, folder, options, background, aliases = map(os.fsdecode, found.groups())
            self.last = Report(int(status), int(pid), folder, options, tuple(map(int, background.split())), aliases)
            self.count, self._unread = self.count + 1, written[found.end() :]

    def begin(self, code: str) -> None:
        self.read()
        self.job = Job(code, self.count)

    def is_idle(self) -> bool:
        """Tells whether the shell is at its prompt."""
        self.read()
        return self.job is None or self.count > self.job.reports_before

    @property
    def folder(self) -> str:
        """Returns the shell's folder. A job such as `cd app && npm start` changes it long before it ends."""
        link = Path(f"/proc/{self.last.pid}/cwd")
        return self.last.folder if self.is_idle() or not link.exists() else str(link.resolve())

    @property
    def has_background_job(self) -> bool:
        import psutil

        return any(map(psutil.pid_exists, self.last.background))

    def is_reading_the_terminal(self) -> bool:
        """Tells whether the job is blocked on a read from the keyboard. Only Linux shows that."""
        for process in self._processes():
            with contextlib.suppress(OSError, IndexError, ValueError):
                if (process / "wchan").read_text() in _READING_A_TERMINAL:
                    descriptor = int((process / "syscall").read_text().split()[1], 16)
                    if os.readlink(process / f"fd/{descriptor}").startswith(("/dev/pts/", "/dev/tty")):
                        return True
        return False

    def _processes(self) -> Iterator[Path]:
        import psutil

        with contextlib.suppress(psutil.Error):
            shell = psutil.Process(self.last.pid)
            yield from (Path(f"/proc/{each.pid}") for each in (shell, *shell.children(recursive=True)))
