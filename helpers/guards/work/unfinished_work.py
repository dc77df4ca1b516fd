"""Say under an answer what was not done: a command that never ran, an edit that failed."""

import posixpath

from ... import cases
from ...core.replies.json import strict
from ...core.verdict import CUT_SHORT
from ...core.work import undone
from ...core.work.journal import Entry, Fate
from ...host.tool_call import ToolResult
from ...store.entries import EventKind
from .. import recap
from ..outcomes import Event
from ..turn import Turn

MAX_LISTED = 3
_PROMPTS = {Fate.FAILED: "failed", Fate.SWALLOWED: "swallowed", Fate.RUNNING: "not_collected"}


def report(turn: Turn, result: ToolResult) -> None:
    """Adds the line to an answer. One that is JSON is returned as it is, since a program will parse it."""
    if result.ends_turn and (event := not_done(turn)):
        turn.effects.add_under_answer(None if is_json(result.text) else result, event.note, event)


def is_json(answer: str) -> bool:
    return strict.parsed(answer.strip()) is not None


def not_done(turn: Turn) -> Event | None:
    """Returns the event whose note says what this agent and its subordinates have left undone, if anything."""
    agent = turn.author.agent
    found = undone.find(list(turn.journal.calls()), turn.files)
    own = [each for each in found if agent in (each.author.agent, *each.author.superiors)]
    if not (items := list(dict.fromkeys(described(turn, each) for each in own))):
        return None
    listed = [words for _, _, words in items[-MAX_LISTED:]]
    if more := len(items) - len(listed):
        listed.append(turn.agent.prompt("undone.more", count=more))
    line = turn.agent.prompt("undone.line", what="; ".join(listed))
    return Event(EventKind.NOT_DONE, "noted", line, cases.undone(items), "not_done_notes")


def described(turn: Turn, entry: Entry) -> tuple[str, str, str]:
    """Returns the tool, how its work went undone, and the words for that."""
    action, how, prompt = entry.action, _PROMPTS.get(entry.fate, "not_run"), turn.agent.prompt
    if action.path:
        what = prompt(
            "undone.edit", action=action.verb, file=recap.as_code(posixpath.basename(turn.mask.text(action.path)))
        )
    elif action.code:
        code = f"{action.code}…" if entry.refusal and entry.refusal.cause in CUT_SHORT else action.code
        what = prompt("undone.command", command=recap.as_code(recap.clipped(turn.mask.text(code))))
    else:
        what = prompt("undone.call", tool=recap.as_code(turn.label(action.call.name))) if action.tool else "a call"
    why = recap.as_plain(turn.mask.text(entry.why)).rstrip(".")
    return action.call.name, how, prompt(f"undone.{how}", what=what, why=why)
