"""Before a call with a looping argument runs: ask the user, refuse it, or only warn."""

from ...host.tool_call import ToolCall
from .. import records
from ..boundary import async_hook, contained
from ..replies import breaker
from ..turn import Turn
from . import questions
from .questions import Reply

_PREVIEW = 400


@async_hook(lambda settings: settings.degeneracy.enabled)
async def check_call(turn: Turn, call: ToolCall) -> None:
    settings, tool = turn.settings.degeneracy, call.name
    # A call inside `parallel` was judged with its batch.
    finding = (
        turn.ladder.looping_argument(tool, call.args) if turn.agent.is_in_loop and not turn.step.call_refused else None
    )
    if finding is None:
        return
    what = f"{turn.label(tool)}: the argument {turn.label(finding.argument)} {finding.loop.describe()}"
    records.count(turn, "degenerate_calls")
    reply = {"warn": Reply.WARNED, "refuse": Reply.REFUSED, "ask": Reply.NOBODY}[settings.mode]
    if settings.mode == "ask":
        # A question that cannot be put is no permission.
        with contained(turn.agent.raw, "questions.ask"):
            reply = await questions.ask(
                turn, what, "…" + turn.chat.masked(finding.text)[-_PREVIEW:], settings.ask_seconds
            )
    if reply in (Reply.ALLOWED, Reply.WARNED):
        turn.page.warn(f"{what}. It runs {'this once, as you allowed' if reply is Reply.ALLOWED else 'all the same'}.")
    else:
        call.answer_with(
            turn.agent.prompt("degenerate.result", what=what, why=turn.agent.prompt(f"degenerate.{reply}"))
        )
        turn.step.call_refused = True
        breaker.count_refused_call(turn)
        turn.page.withdraw_bubble("The answer kept repeating itself, so it was withdrawn.")
    await records.incident(turn, tool, finding.argument, finding.loop, finding.text, reply)
