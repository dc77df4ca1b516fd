"""What has been tried and spent, for a warning or a stop."""

import re
import time

from ..core.calls import batches, stock
from ..core.loops.budget import Measure
from ..host.tool_call import ToolCall
from .boundary import hook
from .state import PendingCall
from .turn import Turn

STEPS = 5
_PREVIEW, _KEPT = 70, 2000


@hook()
def note_step(turn: Turn, call: ToolCall) -> None:
    """Before secrets are unmasked. Enough is kept that masking, later, still sees a secret whole."""
    # A native reply may hold several calls, and the last one's refusal is not this one's.
    turn.step.call_refused = False
    if turn.agent.is_in_loop:
        turn.monologue.last_delegated = batches.delegates(call.name, call.args)
        steps = turn.monologue.last_steps
        steps[:] = [*steps[1 - STEPS :], PendingCall(call.name, {"subject": stock.subject(call.args)[:_KEPT]})]


def steps(turn: Turn) -> list[str]:
    """Each as inline code, so that nothing in it is Markdown or one of the host's placeholders."""
    lines = []
    for step in turn.monologue.last_steps:
        subject = re.sub(r"[\s`]+|§§|\{\{", " ", turn.chat.masked(step.args["subject"])).strip()
        lines.append(f"`{turn.label(step.tool)} {subject[:_PREVIEW]}{'…' * (len(subject) > _PREVIEW)}".rstrip() + "`")
    return lines


def for_user(turn: Turn) -> str:
    spending = turn.spending
    tokens = turn.agent.prompt(
        "tokens.estimated" if spending.is_estimate else "tokens.reported", tokens=f"{spending.tokens:,}"
    )
    minutes = f"{spending.amount(Measure.MINUTES, time.monotonic()):.1f}"
    text = turn.agent.prompt("stop.spent", requests=spending.requests, minutes=minutes, tokens=tokens)
    if lines := steps(turn):
        text += "\n\n" + turn.agent.prompt("stop.last_steps", steps="\n".join(f"- {line}" for line in lines))
    return text
