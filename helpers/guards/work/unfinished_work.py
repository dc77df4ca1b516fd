"""Tell the model and the user what did not happen: a command that was swallowed, a call that never ran."""

import copy
import posixpath
from dataclasses import dataclass

from ... import cases
from ...core.loops import results
from ...core.replies import partial
from ...core.verdict import Call, Cause
from ...core.work import stock, suspects
from ...core.work.undone import Undone, UndoneWork
from ...host.agent_files import AgentFiles
from ...host.tool_call import Failure, ToolCall, ToolResult
from ...review import explain
from ...store.entries import EventKind
from .. import recap
from ..outcomes import AskAgain, Block, Event
from ..turn import Turn

MAX_LISTED = 3
_HELD_A_CALL = (Cause.UNREADABLE, Cause.AMBIGUOUS, Cause.BACKSLASH, Cause.SEVERAL, Cause.NO_KEY, Cause.OWN_RESULT)
"""A reply that is refused for one of these tried to make a call, even if no tool can be named."""


@dataclass
class Running:
    call: Call | None = None


@dataclass
class Reminded:
    was_reminded: bool = False


def note_refusal(turn: Turn, asked: AskAgain) -> None:
    """Notes the call of a refused reply as not run. A failed attempt at an answer is no work."""
    refusal = asked.refusal
    call = refusal.call or Call(partial.tool(asked.judged.raw, turn.tools) or "", {})
    meant = (refusal.detail and refusal.detail.example) or call
    is_answer = refusal.cause == Cause.UNFINISHED or meant.name == stock.RESPONSE
    if (call.name or refusal.cause in _HELD_A_CALL) and not is_answer:
        turn.for_message(UndoneWork).not_run(call, explain(refusal, turn.label), AgentFiles(turn.agent.raw))


def note_call(turn: Turn, call: ToolCall) -> None:
    """Keeps the arguments, which the hook after the tool does not get. A batch reports on its workers' calls."""
    if turn.agent.is_in_loop:
        turn.for_step(Running).call = Call(call.name, copy.deepcopy(call.args))


def remind(turn: Turn, call: ToolCall) -> Block | None:
    """Holds an answer back, once, while a command that the terminal swallowed has still not run."""
    reminded, swallowed = turn.for_message(Reminded), turn.for_message(UndoneWork).swallowed
    if call.name != stock.RESPONSE or not swallowed or reminded.was_reminded:
        return None
    reminded.was_reminded, reason = True, "a command that the busy terminal swallowed had not run"
    result = turn.agent.prompt("undone.reminder", command=_subject(turn, swallowed[-1]))
    return Block(result, f"Answer held back: {reason}.", reason, _case(turn, swallowed))


def note_result(turn: Turn, result: ToolResult) -> None:
    """Notes what became of the call. Adds the line under an answer, and the notice to a swallowed command's result."""
    running, work, files = turn.for_step(Running), turn.for_message(UndoneWork), AgentFiles(turn.agent.raw)
    call, running.call = running.call, None
    if call is None:
        return
    if result.block:
        work.not_run(call, result.block.reason, files)
        return
    work.ran(call, result.text, files=files)
    if result.ends_turn and (line := line_for_answer(turn)):
        event = Event(EventKind.NOT_DONE, "noted", line, _case(turn, work.items), "not_done_notes")
        turn.effects.add_under_answer(result, line, event)
    elif results.says_terminal_busy(call.args, result.text):
        note = f"the busy terminal swallowed {_subject(turn, work.items[-1])}"
        event = Event(EventKind.NOT_DONE, "warned", note, _case(turn, work.items[-1:]), "swallowed_commands")
        turn.effects.add_text(result, turn.agent.prompt("repeat.busy_terminal"), event)


def note_failure(turn: Turn, failure: Failure) -> None:
    if (call := turn.for_step(Running).call) and failure.fault:
        turn.for_message(UndoneWork).ran(call, failure.fault, raised=True, files=AgentFiles(turn.agent.raw))


def line_for_answer(turn: Turn) -> str:
    """Returns the line that says what was not done, or "" if everything was."""
    if not (items := turn.for_message(UndoneWork).items):
        return ""
    listed = [_describe(turn, each) for each in items[-MAX_LISTED:]]
    if more := len(items) - len(listed):
        listed.append(turn.agent.prompt("undone.more", count=more))
    return turn.agent.prompt("undone.line", what="; ".join(listed))


def _describe(turn: Turn, undone: Undone) -> str:
    call, why = undone.call, recap.as_plain(turn.mask.text(undone.why)).rstrip(".")
    if undone.path:
        name = recap.as_code(posixpath.basename(turn.mask.text(undone.path)))
        what = turn.agent.prompt("undone.edit", action=stock.editor_action(call.name, call.args), file=name)
    elif suspects.commands(call):
        what = turn.agent.prompt("undone.command", command=_subject(turn, undone))
    else:
        what = turn.agent.prompt("undone.call", tool=recap.as_code(turn.label(call.name))) if call.name else "a call"
    return turn.agent.prompt(f"undone.{undone.how}", what=what, why=why)


def _subject(turn: Turn, undone: Undone) -> str:
    return recap.as_code(recap.clipped(turn.mask.text(suspects.commands(undone.call))))


def _case(turn: Turn, items: list[Undone]) -> cases.Case:
    return cases.undone([(each.call.name, each.how, _describe(turn, each)) for each in items])
