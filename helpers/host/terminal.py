"""Agent Zero's terminal, for one call to it. The host still runs the command; we only know more about its end."""

import asyncio
import contextlib
import re
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any

from helpers import projects, settings

from .. import paths
from . import internals
from .shell_reports import Job, ShellReports

_KEY, _PROMISED = f"_{paths.NAME}_shell", f"_{paths.NAME}_folders"
_START_SECONDS, _PROMPT_SECONDS, _POLL_SECONDS = 10.0, 0.5, 0.02
_SHORT = 500
_QUIET_READS, _READS_AFTER_END = 2, 3
_Send = Callable[[str], Coroutine[Any, Any, None]]


class Unknown(Exception):
    """Raised where the terminal's state cannot be had. Its text says why."""


class _WaitIsOver(BaseException):
    """Ends the host's wait for output, which catches every ordinary exception."""


def folder_of(agent: Any, session: str) -> str:
    """Returns the folder of one of the agent's shells, or "" if that is not known, as inside a nested shell."""
    shells = {str(number): shell for number, shell in internals.terminal_sessions(agent).items()}
    reports: ShellReports | None = getattr(shells.get(session), _KEY, None)
    if not reports or (reports.job and reports.job.is_nested and not reports.is_idle()):
        return ""
    return reports.folder


def start_folder(agent: Any, session: str, is_new: bool) -> str:
    """Returns the folder in which a command to the session would start, or "" if that is not known."""
    shells = internals.terminal_sessions(agent).items()
    if not is_new and any(str(number) == session and not shell.is_terminated() for number, shell in shells):
        return folder_of(agent, session)
    promised = (folder for number, folder in agent.data.get(_PROMISED, {}).items() if str(number) == session)
    project = projects.get_context_project_name(agent.context)
    usual = projects.get_project_folder(project) if project else settings.get_settings().get("workdir_path")
    return str(next(promised, usual or ""))


class Terminal:
    def __init__(self, agent: Any, session: Any) -> None:
        """Raises Unknown unless the current tool is the host's own, with a local bash."""
        self._agent, self._tool = agent, internals.tool_in_use(agent)
        self._runner, self._config, why = internals.local_terminal(agent)
        if why:
            raise Unknown(why)
        self.session, self.is_new, self.started_in, self.output = int(session), False, "", ""
        self.was_cut_short = False
        """We have ended the host's wait, which would have gone on to its time-out."""
        self.other_folders: set[str] = set()
        """Where the agent's shells were before this call."""

    async def open(self, reset: bool = False) -> None:
        """Opens the session as the host would, and prepares its shell if that is new."""
        self.other_folders = {each.folder for each in self._shells_known().values()}
        state = await self._runner.prepare_state(self._config, reset=reset, session=self.session)
        if state.shells[self.session].session.is_terminated() and not state.shells[self.session].running:
            state = await self._runner.prepare_state(self._config, reset=True, session=self.session)
        self._tool.args.update({"reset": False} if reset else {})
        self._slot = state.shells[self.session]
        self._shell = self._slot.session
        # A shell that has been used without us may be inside `ssh`, where our line must not be typed.
        if not hasattr(self._shell, _KEY) and not self._shell.full_output and not self._slot.running:
            await self._set_up()
        if (reports := getattr(self._shell, _KEY, None)) is None:
            raise Unknown("its shell was started without the plugin, or is not bash 5.1 or later")
        self.reports: ShellReports = reports
        # The plugin may have been off for a while.
        if not self._slot.running and self.reports.is_idle():
            self.reports.job = None
        elif self._slot.running and self.reports.job is None:
            raise Unknown("its job was started without the plugin")

    async def _set_up(self) -> None:
        reports, folder = ShellReports(), self._promised.pop(self.session, "")
        setattr(self._shell, _KEY, None)
        try:
            await self._shell.send_command(reports.set_up_line(folder))
            deadline = time.monotonic() + _START_SECONDS
            while not reports.count and time.monotonic() < deadline and not self._shell.is_terminated():
                await self._shell.read_output(timeout=_POLL_SECONDS)
                reports.read()
        finally:
            reports.remove_name()
        # The prompt follows the report. Left unread, it would be taken for the end of the first command.
        deadline = time.monotonic() + _PROMPT_SECONDS
        while (
            not self._shows_prompt((await self._shell.read_output(timeout=_POLL_SECONDS))[0])
            and time.monotonic() < deadline
        ):
            pass
        self.is_new, self.started_in = True, reports.last.folder
        setattr(self._shell, _KEY, reports if reports.count else None)

    def _shows_prompt(self, output: str) -> bool:
        return any(each.search(output.rpartition("\n")[2]) for each in self._config["prompt_patterns"])

    @property
    def job(self) -> Job | None:
        return self.reports.job

    @property
    def is_host_waiting(self) -> bool:
        """Tells whether the host takes the session for busy."""
        return bool(self._slot.running)

    def has_ended(self) -> bool:
        return self.reports.is_idle() or bool(self._shell.is_terminated())

    async def wait(self, seconds: float) -> str:
        """Waits until the job ends or waits for keys, but no longer than this, and returns its new output."""
        deadline, self._shell.full_output = time.monotonic() + seconds, ""
        while not self.has_ended() and not self.reports.is_reading_the_terminal() and time.monotonic() < deadline:
            await self._agent.handle_intervention()
            await asyncio.sleep(5 * _POLL_SECONDS)
        return await self._rest_of_output()

    async def _rest_of_output(self) -> str:
        await asyncio.sleep(5 * _POLL_SECONDS)
        if not self._shell.is_terminated():
            self._note_output((await type(self._shell).read_output(self._shell, timeout=1))[0])
        return str(self._runner.fix_full_output(self.output))

    def _note_output(self, output: str) -> None:
        self.output = output
        # The host removes a prompt such as Python's `>>>` from the start of the output.
        shown = output if output.strip() else "".join(re.findall(r">+(?= ?\Z)", self._shell.full_output[-10:]))
        if self.job and shown:
            self.job.last_output = shown[-2000:]

    def close_job(self) -> int | None:
        """Notes that the model is told of the job's end. Returns its exit status, if that is known."""
        job, self.reports.job, self._slot.running = self.job, None, False
        is_known = job is not None and not job.is_nested and self.reports.count > job.reports_before
        return self.reports.last.status if is_known else None

    def waits_for_keys(self) -> bool:
        """Tells whether the job is blocked on the keyboard, or takes single keys after an open line."""
        is_line_open = self.job is not None and bool(self.job.last_output.rpartition("\n")[2].strip())
        return self.reports.is_reading_the_terminal() or (is_line_open and internals.takes_single_keys(self._shell))

    def seems_to_ask(self) -> bool:
        line = self.job.last_output.rpartition("\n")[2].strip() if self.job else ""
        return self.waits_for_keys() or any(each.search(line) for each in self._config["dialog_patterns"])

    def free_session(self) -> int:
        """Returns a session that is free and in this one's folder. One that is not open yet will start there."""
        folder, known = self.reports.folder, self._shells_known()
        idle = (number for number, each in known.items() if each.job is None and each.folder == folder)
        unused = (number for number in range(1, 1000) if number not in internals.terminal_sessions(self._agent))
        if (number := next(idle, None)) is None:
            number = next(each for each in unused if self._promised.get(each, folder) == folder)
            self._promised[number] = folder
        return number

    @property
    def _promised(self) -> dict[int, str]:
        found: dict[int, str] = self._agent.data.setdefault(_PROMISED, {})
        return found

    def _shells_known(self) -> dict[int, ShellReports]:
        sessions = internals.terminal_sessions(self._agent).items()
        return {number: reports for number, shell in sessions if (reports := getattr(shell, _KEY, None))}

    def follow(self, code: str, as_poll: bool = False, keys: str = "") -> None:
        """Makes the call return as soon as its job has ended or waits for keys, whatever the prompt looks like.

        With `as_poll`, the call sends nothing and only waits for the job that is running. `keys` are for that job.
        """
        execute, self.output = self._tool.execute, ""

        async def followed(**args: Any) -> Any:
            try:
                with self._listening(code, keys):
                    response = await (self._poll() if as_poll else execute(**args))
                # The job may have ended just as the host's time ran out.
                if not self.is_host_waiting or not self.has_ended():
                    return response
            except _WaitIsOver:
                self.was_cut_short = True
            finally:
                # A tool that refers to itself would keep its shells alive until the next collection.
                del self._tool.execute
            return internals.terminal_response(self._runner, await self._rest_of_output(), self.has_ended())

        self._tool.execute = followed

    async def _poll(self) -> Any:
        timeouts = self._config["code_exec_timeouts"]
        output = await self._runner.get_terminal_output(self._config, session=self.session, timeouts=timeouts)
        return internals.terminal_response(self._runner, output, has_ended=False)

    @contextlib.contextmanager
    def _listening(self, code: str, keys: str) -> Iterator[None]:
        shell = self._shell
        shell.send_command = self._sender(shell.send_command, code, keys)
        shell.read_output = self._reader(shell.read_output)
        try:
            yield
        finally:
            del shell.send_command, shell.read_output

    def _sender(self, send: _Send, code: str, keys: str) -> _Send:
        async def send_command(command: str) -> None:
            if self.reports.is_idle():
                self.reports.begin(code)
            elif keys and command.startswith("{\n") and command[2:-2].strip() == keys.strip():
                # The host puts several lines into braces, which the job would take for its first answer.
                command = command[2:-2]
            if len(command) <= _SHORT:
                return await send(command)
            # The host's write blocks the loop that reads the shell's prompts, and a thousand of those stop the shell.
            return await asyncio.to_thread(asyncio.run, send(command))

        return send_command

    def _reader(self, read: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        quiet_reads = reads_after_end = 0

        async def read_output(**options: Any) -> Any:
            nonlocal quiet_reads, reads_after_end
            # A poll with no job may be for one that was started with `&`.
            has_ended = self.reports.is_idle() and (self.job is not None or not self.reports.has_background_job)
            output, new = await read(**options)
            self._note_output(output)
            quiet_reads, reads_after_end = 0 if new else quiet_reads + 1, reads_after_end + has_ended
            if has_ended and (quiet_reads or reads_after_end > _READS_AFTER_END):
                raise _WaitIsOver
            if quiet_reads >= _QUIET_READS and not self.reports.is_idle() and self.waits_for_keys():
                raise _WaitIsOver
            return output, new

        return read_output
