"""What has been tried, for a warning or a stop."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..core.calls import batches, stock
from ..core.prose import open_end
from ..host.tool_call import ToolCall
from .decisions import Settle
from .turn import Turn

STEPS = 5
_PREVIEW, _SUBJECT, _KEPT = 70, 160, 2000


@dataclass
class Tried:
    steps: list[tuple[str, str]] = field(default_factory=list)
    called_tool: bool = False


def note_step(turn: Turn, call: ToolCall) -> None:
    """Before secrets are unmasked. Enough is kept that masking, later, still sees a secret whole."""
    if turn.agent.is_in_loop:
        tried = turn.for_message(Tried)
        tried.steps = [*tried.steps[1 - STEPS :], (call.name, stock.subject(call.args)[:_KEPT])]
        tried.called_tool |= call.name != stock.RESPONSE


def note_start(turn: Turn, call: ToolCall) -> Settle | None:
    """After every other plugin's hook, so nothing more stands between the call and its tool."""
    return None if call.is_blocked else Settle()


def steps(turn: Turn) -> list[str]:
    tried = turn.for_message(Tried).steps
    return [as_code(f"{turn.label(tool)} {_clipped(turn.chat.masked(kept), _PREVIEW)}") for tool, kept in tried]


def as_code(text: str) -> str:
    """So that nothing in it is Markdown or one of the host's placeholders."""
    return "`" + re.sub(r"(?:[\s`]|§§|\{\{)+", " ", text).strip() + "`"


def subject(turn: Turn, tool: str, args: dict[str, Any]) -> str:
    """For a question, which is shown in other chats too. A path ends in the file's name, so the middle goes."""
    lines = []
    for name, inner in batches.calls_inside(tool, args) or [(tool, args)]:
        line = " ".join(turn.screen.text(stock.subject(inner)).split())
        line = line if len(line) <= _SUBJECT else f"{line[: _SUBJECT // 2]}…{line[-_SUBJECT // 2 :]}"
        lines.append(line if name == tool else f"{turn.label(name)}: {line}")
    return "\n".join(lines)


def _clipped(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line[:length] + "…" * (len(line) > length)


def incomplete(turn: Turn, answer: str) -> str:
    """The mark goes first: a reader, or a superior, may act on the answer before reaching its end."""
    return f"{turn.agent.prompt('incomplete')}\n\n{open_end.with_fence_closed(answer)}"
