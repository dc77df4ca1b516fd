"""The degeneracy guard for calls, and the notice of a long session."""

import re
from typing import Any

from .. import paths, questions, records
from ..boundary import async_hook, contained, hook
from ..core.degeneracy import in_call
from ..core.repetition import Loop
from ..host import model
from ..host.turn import Turn
from ..questions import Reply
from ..settings import Degeneracy

OWN_TOOLS = ("degeneracy_check", "misformat_diagnose")
"""They are handed exactly the text that a guard would object to."""
NOTICE_EVERY = 50
_ROUNDS = f"{paths.NAME}_rounds"
_PREVIEW = 400


def exempt_tools(settings: Degeneracy) -> tuple[str, ...]:
    return (*OWN_TOOLS, *settings.allow_tools)


def label(turn: Turn, name: str) -> str:
    """A name that the model chose, made safe for a prompt and for Markdown."""
    return re.sub(r"[^\w.:-]", "_", turn.masked(name))[:60]


def describe(loop: Loop) -> str:
    lines = loop.measurements()["block_lines"]
    unit = "a phrase" if loop.criterion == "phrase_loop" else "one line" if lines == 1 else f"a block of {lines} lines"
    return f"repeats {unit} {loop.copies} times"


@async_hook(lambda settings: settings.degeneracy.enabled)
async def check_call(turn: Turn, tool: str, args: dict[str, Any]) -> None:
    settings = turn.settings.degeneracy
    # A call inside `parallel` was judged with its batch.
    finding = in_call(tool, args, exempt_tools(settings)) if turn.iteration >= 0 else None
    if finding is None:
        return
    what = f"{label(turn, tool)}: the argument {label(turn, finding.argument)} {describe(finding.loop)}"
    records.count(turn, "degenerate_calls")
    reply = {"warn": Reply.WARNED, "refuse": Reply.REFUSED, "ask": Reply.NOBODY}[settings.mode]
    if settings.mode == "ask":
        # A question that cannot be put is no permission.
        with contained(turn.agent, "questions.ask"):
            reply = await questions.ask(turn, what, "…" + turn.masked(finding.text)[-_PREVIEW:], settings.ask_seconds)
    if reply in (Reply.ALLOWED, Reply.WARNED):
        turn.page.warn(f"{what}. It runs {'this once, as you allowed' if reply is Reply.ALLOWED else 'all the same'}.")
    else:
        turn.answer_tool_with(turn.prompt("degenerate.result", what=what, why=turn.prompt(f"degenerate.{reply}")))
        turn.step.call_refused = True
        turn.page.withdraw_bubble("The answer kept repeating itself, so it was withdrawn.")
    await records.incident(turn, tool, finding.argument, finding.loop, finding.text, reply)


@hook(lambda settings: settings.degeneracy.enabled and settings.degeneracy.max_rounds)
def count_round(turn: Turn, data: dict[str, Any]) -> None:
    if turn.step.stop or not model.is_main_call(data):
        return
    known = turn.chat.get_data(_ROUNDS) or {}
    rounds = known["count"] + 1 if known.get("log") == turn.page.log_id else 1
    turn.chat.set_data(_ROUNDS, {"log": turn.page.log_id, "count": rounds})
    over = rounds - turn.settings.degeneracy.max_rounds
    if over >= 0 and over % NOTICE_EVERY == 0:
        turn.page.warn(
            f"Long session: {rounds} model requests. Loops get likelier as a chat grows; consider a new chat."
        )
