"""Remember the latest calls of a turn, and describe calls for a warning, a stop or a question."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..core.work import batches, stock
from ..host.tool_call import ToolCall
from .turn import Turn

STEPS = 5
_PREVIEW, _SUBJECT, _KEPT = 70, 160, 2000


@dataclass
class Tried:
    steps: list[tuple[str, str]] = field(default_factory=list)
    called_tool: bool = False


def note_step(turn: Turn, call: ToolCall) -> None:
    """Notes the call before its secrets are unmasked. Enough is kept that masking, later, sees a secret whole."""
    if turn.agent.is_in_loop:
        tried = turn.for_message(Tried)
        tried.steps = [*tried.steps[1 - STEPS :], (call.name, stock.subject(call.args)[:_KEPT])]
        tried.called_tool |= call.name != stock.RESPONSE


def note_start(turn: Turn, call: ToolCall) -> None:
    """Records that the call runs. This comes after every other plugin's hook, so nothing can keep it back now."""
    if not call.is_blocked:
        turn.effects.record_started()


def steps(turn: Turn) -> list[str]:
    tried = turn.for_message(Tried).steps
    return [as_code(f"{turn.label(tool)} {clipped(turn.chat.masked(kept))}") for tool, kept in tried]


def as_code(text: str) -> str:
    """Wraps text in backticks, so that nothing in it is taken for Markdown or one of the host's placeholders."""
    return "`" + re.sub(r"(?:[\s`]|§§|\{\{)+", " ", text).strip() + "`"


def subject(turn: Turn, tool: str, args: dict[str, Any]) -> str:
    """Says in a line which call a question is about. A long one loses its middle, since a path ends in the name."""
    lines = []
    for name, inner in batches.calls_inside(tool, args) or [(tool, args)]:
        line = " ".join(turn.mask.text(stock.subject(inner)).split())
        line = line if len(line) <= _SUBJECT else f"{line[: _SUBJECT // 2]}…{line[-_SUBJECT // 2 :]}"
        lines.append(line if name == tool else f"{turn.label(name)}: {line}")
    return "\n".join(lines)


def clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PREVIEW else f"{line[:_PREVIEW]}…"


def as_plain(text: str) -> str:
    """Shortens a text, and removes from it what Markdown or the host would act on."""
    return clipped(re.sub(r"[`*<>\[\]]|§§|\{\{", " ", text))
