"""Keep the terminal from swallowing commands, and tell the model what is true of it."""

import asyncio
from dataclasses import dataclass

from ... import cases
from ...core.verdict import Call
from ...core.work import facts, shell, stock
from ...core.work.action import Action
from ...core.work.journal import Fate
from ...host import shell_check
from ...host.shell_reports import Job, Report
from ...host.terminal import Terminal, Unknown
from ...host.tool_call import ToolCall, ToolResult
from ...store import health
from ...store.entries import EventKind
from .. import recap
from ..outcomes import Block, Event
from ..turn import Turn
from . import journaling, unfinished_work

FIRST_WAIT, LATER_WAIT = 5.0, 1.0
"""The seconds that a new command waits for the running job: the first such command, and any after it."""
_MAX_READY_CALL = 4000
_RUNTIMES = ("terminal", "python", "nodejs", "output")


@dataclass
class InUse:
    terminal: Terminal | None = None
    before: str = ""
    """What the model is told before this call's own output."""
    has_sent: bool = False


async def prepare(turn: Turn, call: ToolCall) -> Block | None:
    """Decides whether a command is sent, by the true state of its session."""
    use, action = turn.for_step(InUse), Action(Call(call.name, call.args))
    use.terminal, use.before, use.has_sent = None, "", False
    is_command = call.name == stock.TERMINALS[0] and action.verb in _RUNTIMES
    if turn.settings.watch_only or call.is_blocked or not (is_command or call.name == stock.KEYBOARDS[0]):
        return None
    sends_code = is_command and action.verb != "output"
    if not action.session.isdigit() or (sends_code and "code" not in call.args):
        return None
    resets = sends_code and bool(call.args.get("reset"))
    try:
        terminal = Terminal(turn.agent.raw, action.session)
        if not await asyncio.to_thread(turn.files.is_here, action):
            raise Unknown("its commands run on another machine or in a sandbox")
        # A reset must not kill a job for the sake of a command that is then not sent.
        if resets and (jam := await _jam(turn, action, Report())):
            return jam
        await terminal.open(resets)
    except Unknown as unknown:
        health.note_terminal(str(unknown))
        return None
    use.terminal = terminal
    health.note_terminal("a nested shell is running in it" if terminal.job and terminal.job.is_nested else "")
    return await _decide(turn, use, terminal, action, resets)


async def _decide(turn: Turn, use: InUse, terminal: Terminal, action: Action, is_checked: bool) -> Block | None:
    job, is_typing = terminal.job, action.tool in stock.KEYBOARDS or bool(action.call.args.get("allow_running"))
    code = turn.chat.masked(action.code).strip()
    if action.verb == "output" or (job and (job.is_nested or is_typing) and not terminal.has_ended()):
        terminal.follow(code, keys="" if job and job.is_nested else action.code)
        return None
    is_same = job is not None and not job.is_nested and not is_typing and code == job.code
    # After an edit, or for a new message, the command of a job that has ended is meant to run again.
    if is_same and (not terminal.has_ended() or facts.has_only_waited_for(action.session, turn.journal, turn.author)):
        use.before = turn.agent.prompt("terminal.same_command")
        terminal.follow(code, as_poll=True)
        return None
    if job and (block := await _after_job(turn, use, terminal, job, action)):
        return block
    if not is_checked and (jam := await _jam(turn, action, terminal.reports.last)):
        return jam
    use.has_sent = True
    terminal.follow(code)
    return None


async def _after_job(turn: Turn, use: InUse, terminal: Terminal, job: Job, action: Action) -> Block | None:
    """Gives the session's job a moment to end, and blocks the new command if it cannot follow that job."""
    output = await terminal.wait(LATER_WAIT if job.was_waited_for else FIRST_WAIT)
    prompt, job.was_waited_for, named = turn.agent.prompt, True, _named(job)
    if not terminal.has_ended():
        asks = terminal.seems_to_ask()
        advice = _question(turn, terminal, job) if asks else _way_round(turn, terminal, job, action)
        reason = "the terminal was waiting for an answer" if asks else "the terminal was busy"
        return _not_run(turn, f"{prompt('terminal.not_run')} {advice}", output, reason)
    status = terminal.close_job()
    turn.effects.count("ended_jobs_noticed")
    ended = (
        prompt("terminal.ended", job=named, status=status)
        if status is not None
        else prompt("terminal.ended_unknown", job=named)
    )
    if action.tool in stock.KEYBOARDS:
        return _not_run(turn, f"{ended} {prompt('terminal.nothing_asks')}", output, "the job had ended")
    if status and not action.only_reads:
        return _not_run(turn, f"{ended} {prompt('terminal.after_failure')}", output, "the job before it had failed")
    use.before = prompt("terminal.earlier_output", ended=ended, output=turn.chat.masked(output))
    return None


async def _jam(turn: Turn, action: Action, state: Report) -> Block | None:
    """Blocks a command that would leave the shell waiting for more, or block the host."""
    if (lines := action.code.count("\n") + 1) > shell_check.MAX_LINES:
        text = turn.agent.prompt("terminal.too_large", lines=f"{lines:,}", limit=f"{shell_check.MAX_LINES:,}")
        reason = "it was too large for the terminal"
    elif action.is_shell and (complaint := await asyncio.to_thread(shell_check.complaint, action.code, state)):
        text = turn.agent.prompt("terminal.unfinished", complaint=turn.chat.masked(complaint)[:500])
        reason = "bash could not read it"
    else:
        return None
    turn.effects.count("commands_not_sent")
    return Block(text, f"Not run: {reason}.", reason, None, Fate.UNSENT)


def report(turn: Turn, result: ToolResult) -> None:
    """Adds to the result what the host does not know: the end of a job, its exit status, or its question."""
    use, prompt, notes = turn.for_step(InUse), turn.agent.prompt, []
    terminal, use.terminal = use.terminal, None
    if terminal and not result.block:
        notes = _notes(turn, terminal, use.has_sent)
    if terminal and use.before:
        turn.effects.add_text(result, use.before)
    if terminal and terminal.is_new and terminal.other_folders - {terminal.started_in}:
        notes.append(prompt("terminal.new_session", folder=recap.as_code(terminal.started_in)))
    for note in notes:
        turn.effects.add_after(result, turn.chat.masked(note))


def _notes(turn: Turn, terminal: Terminal, has_sent: bool) -> list[str]:
    job, prompt = terminal.job, turn.agent.prompt
    if job is None:
        return [] if terminal.reports.has_background_job else [prompt("terminal.no_job")]
    if terminal.has_ended():
        status = terminal.close_job()
        # After an empty line, the shell still has the status of the command before it.
        status = status if shell.commands(job.code) else None
        journaling.note_status(turn, status)
        if terminal.was_cut_short:
            turn.effects.count("ended_jobs_noticed")
        if status:
            return [prompt("terminal.status", status=status)]
        return [] if terminal.output.strip() else [prompt("terminal.no_output")]
    job.is_nested |= not terminal.is_host_waiting
    if job.is_nested:
        return [prompt("terminal.note", text=_question(turn, terminal, job))] if terminal.was_cut_short else []
    journaling.note_job_goes_on(turn)
    if terminal.seems_to_ask():
        return [prompt("terminal.note", text=_question(turn, terminal, job))]
    folder = recap.as_code(terminal.reports.folder)
    return [prompt("terminal.still_running", free=terminal.free_session(), folder=folder)] if has_sent else []


def say_if_swallowed(turn: Turn, result: ToolResult) -> None:
    """Tells the model that the host has dropped its command. That happens only where the true state is not known."""
    if not result.block and (entry := journaling.current(turn)) and entry.fate == Fate.SWALLOWED:
        item = unfinished_work.described(turn, entry)
        event = Event(EventKind.NOT_DONE, "warned", item[2], cases.undone([item]), "swallowed_commands")
        turn.effects.add_text(result, turn.agent.prompt("repeat.busy_terminal"), event)


def _not_run(turn: Turn, advice: str, output: str, reason: str) -> Block:
    turn.effects.count("swallowed_commands")
    text = turn.agent.prompt("terminal.note", text=advice)
    return Block(
        f"{output}\n\n{text}".strip(),
        f"{turn.chat.masked(output)}\n\nNot run: {reason}.".strip(),
        reason,
        None,
        Fate.SWALLOWED,
    )


def _question(turn: Turn, terminal: Terminal, job: Job) -> str:
    prompt, line = turn.agent.prompt, turn.chat.masked(job.last_output).strip().rpartition("\n")[2][-300:]
    call = Call(stock.KEYBOARDS[0], {"keyboard": "<your answer>", "session": terminal.session}).to_json()
    asked = prompt("terminal.last_line", line=recap.as_code(line)) if line else ""
    question = prompt("terminal.question", job=_named(job), session=terminal.session, asked=asked, call=call)
    # A `grep` that was given no file waits for ever. Another session would not be inside a nested shell.
    if terminal.waits_for_keys() and not job.is_nested:
        folder = recap.as_code(terminal.reports.folder)
        return f"{question} {prompt('terminal.or_leave', free=terminal.free_session(), folder=folder)}"
    return f"{question} {prompt('terminal.or_wait')}"


def _way_round(turn: Turn, terminal: Terminal, job: Job, action: Action) -> str:
    # The journal has the call as the model sent it, with placeholders for its secrets.
    sent, free = (entry.action if (entry := journaling.current(turn)) else action).call, terminal.free_session()
    call = turn.chat.masked(Call(sent.name, {**sent.args, "session": free}).to_json())
    return turn.agent.prompt(
        "terminal.busy",
        job=_named(job),
        session=terminal.session,
        seconds=job.seconds,
        folder=recap.as_code(terminal.reports.folder),
        call=call if len(call) <= _MAX_READY_CALL else turn.agent.prompt("terminal.same_call", free=free),
    )


def _named(job: Job) -> str:
    return recap.as_code(recap.clipped(job.code))
