"""What has been tried, for a warning or a stop."""

import re
from dataclasses import dataclass, field

from ..core.calls import stock
from ..core.prose import open_end
from ..host.tool_call import ToolCall
from .decisions import Settle
from .turn import Turn

STEPS = 5
_PREVIEW, _KEPT = 70, 2000


@dataclass
class Tried:
    steps: list[tuple[str, str]] = field(default_factory=list)


def note_step(turn: Turn, call: ToolCall) -> None:
    """Before secrets are unmasked. Enough is kept that masking, later, still sees a secret whole."""
    if turn.agent.is_in_loop:
        tried = turn.for_message(Tried)
        tried.steps = [*tried.steps[1 - STEPS :], (call.name, stock.subject(call.args)[:_KEPT])]


def note_start(turn: Turn, call: ToolCall) -> Settle | None:
    """After every other plugin's hook, so nothing more stands between the call and its tool."""
    return None if call.is_blocked else Settle()


def steps(turn: Turn) -> list[str]:
    """Each as inline code, so that nothing in it is Markdown or one of the host's placeholders."""
    lines = []
    for tool, kept in turn.for_message(Tried).steps:
        subject = re.sub(r"[\s`]+|§§|\{\{", " ", turn.chat.masked(kept)).strip()
        lines.append(f"`{turn.label(tool)} {subject[:_PREVIEW]}{'…' * (len(subject) > _PREVIEW)}".rstrip() + "`")
    return lines


def incomplete(turn: Turn, answer: str) -> str:
    """The mark goes first: a reader, or a superior, may act on the answer before reaching its end."""
    return f"{turn.agent.prompt('incomplete')}\n\n{open_end.with_fence_closed(answer)}"
