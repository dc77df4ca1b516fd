"""Before a call with a looping argument runs: ask the user, refuse it, or only warn."""

from ...core.calls import stock
from ...core.loops.looping_arguments import Finding
from ...core.verdict import Cause
from ...host.tool_call import ToolCall
from ...store.entries import EventKind
from .. import records
from ..boundary import async_hook, contained
from ..replies import breaker
from ..turn import Turn
from . import questions
from .questions import Reply

_SUBJECT, _PREVIEW = 160, 400


@async_hook(lambda settings: settings.degeneracy.enabled)
async def check_call(turn: Turn, call: ToolCall) -> None:
    settings, tool = turn.settings.degeneracy, call.name
    # A call inside `parallel` was judged with its batch.
    finding = (
        turn.ladder.looping_argument(tool, call.args) if turn.agent.is_in_loop and not turn.step.call_refused else None
    )
    # An answer harms nothing, so the model that sends it again is believed.
    if finding is None or (tool == stock.RESPONSE and (turn.monologue.looping_answer_refused or turn.step.was_spared)):
        return
    matter = _matter(turn, call, finding)
    records.count(turn, "degenerate_calls")
    reply = {"warn": Reply.WARNED, "refuse": Reply.REFUSED, "ask": Reply.NOBODY}[settings.mode]
    # A question that cannot be put is no permission.
    with contained(turn.agent.raw, "questions.ask"):
        if settings.mode == "ask":
            reply = await questions.ask(turn, matter, settings.ask_seconds)
            records.event(turn, EventKind.QUESTION, reply, f"{reply.phrase}. {matter.what}", tool=tool)
        else:
            turn.page.warn(matter.line(reply.phrase))
    if not reply.runs:
        result = turn.agent.prompt("degenerate.result", what=matter.what, why=turn.agent.prompt(f"degenerate.{reply}"))
        advice = turn.agent.prompt("degenerate.heed_user" if reply.is_users else "degenerate.advice")
        call.answer_with(f"{result} {advice}", f"{reply.phrase}.")
        turn.step.call_refused = True
        turn.monologue.looping_answer_refused = tool == stock.RESPONSE and not reply.is_users
        if reply.is_users:
            turn.step.call = None
        breaker.count_refused_call(turn, Cause.DEGENERATE.phrase)
        turn.page.withdraw_bubble()
        records.blocked(turn, matter.what)
    await records.incident(turn, tool, finding.argument, finding.loop, finding.text, reply)


def _matter(turn: Turn, call: ToolCall, finding: Finding) -> questions.Matter:
    """It is shown in other chats too."""
    subject = " ".join(turn.screen.text(stock.subject(call.args)).split()) if call.name != stock.RESPONSE else ""
    return questions.Matter(
        f"{turn.label(call.name)}: the argument {turn.label(finding.argument)} {finding.loop.describe()}",
        subject[:_SUBJECT] + "…" * (len(subject) > _SUBJECT),
        "…" + turn.screen.text(finding.text)[-_PREVIEW:],
    )
