"""Describe calls for a warning, a stop or a question."""

import re
from typing import Any

from ..core.verdict import Call
from ..core.work.action import Action
from ..core.work.journal import Entry, Fate
from .turn import Turn

STEPS = 5
_PREVIEW, _SUBJECT, _MASKED = 70, 160, 2000


def tried(turn: Turn) -> list[Entry]:
    """Returns this agent's calls since the last message to it, other than those of refused replies."""
    agent = turn.author.agent
    return [each for each in turn.journal.entries if each.author.agent == agent and each.fate != Fate.REFUSED]


def steps(turn: Turn) -> list[str]:
    """Describes the latest calls. Enough of each is masked that a secret is seen whole."""
    actions = (each.action for each in tried(turn)[-STEPS:])
    return [
        as_code(f"{turn.label(each.call.name)} {clipped(turn.chat.masked(each.subject[:_MASKED]))}") for each in actions
    ]


def as_code(text: str) -> str:
    """Wraps text in backticks, so that nothing in it is taken for Markdown or one of the host's placeholders."""
    return "`" + re.sub(r"(?:[\s`]|§§|\{\{)+", " ", text).strip() + "`"


def subject(turn: Turn, tool: str, args: dict[str, Any]) -> str:
    """Says in a line which call a question is about. A long one loses its middle, since a path ends in the name."""
    lines = []
    for action in Action(Call(tool, args)).parts:
        name, line = action.call.name, " ".join(turn.mask.text(action.subject).split())
        line = line if len(line) <= _SUBJECT else f"{line[: _SUBJECT // 2]}…{line[-_SUBJECT // 2 :]}"
        lines.append(line if name == tool else f"{turn.label(name)}: {line}")
    return "\n".join(lines)


def clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PREVIEW else f"{line[:_PREVIEW]}…"


def as_plain(text: str) -> str:
    """Shortens a text, and removes from it what Markdown or the host would act on."""
    return clipped(re.sub(r"[`*<>\[\]]|§§|\{\{", " ", text))
