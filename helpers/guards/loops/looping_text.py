"""Text that repeats itself: refuse a reply that ran away, and keep a call with a looping argument from its tool."""

import asyncio

from ... import cases
from ...core.degeneracy import Finding
from ...core.loops.periodic_text import Loop
from ...core.replies import partial
from ...core.replies.reply import Reply
from ...core.verdict import MAX_BYTES, Answer, Cause, Refusal
from ...core.work import stock
from ...core.work.journal import Fate
from ...host.model_call import ModelCall
from ...host.notices import Decision, Question
from ...host.tool_call import ToolCall
from ...store.entries import EventKind
from .. import recap
from ..outcomes import AskUser, Block, Event, JudgedReply, Outcome, for_verdict
from ..replies import answers, streaming
from ..turn import Turn

_PREVIEW = 400


async def check_reply(turn: Turn, call: ModelCall) -> Outcome | None:
    stream, outcome = streaming.current(turn), None
    if stream and stream.cause:
        channel = stream.reasoning if stream.reasoning.loop else stream.reply
        outcome = _refuse(turn, channel.name, channel.text, channel.loop)
        if channel.loop and answers.has_looped(turn) and (answer := partial.answer(stream.reply.text, turn.tools)):
            # Asking has not helped, and an answer harms nothing. Its beginning is shown.
            call.answer_with(stream.reply.text)
            outcome = for_verdict(JudgedReply(Reply(stream.reply.text), Answer(answer)))
    elif not stream and (result := call.text_result):
        for name, text in (("reasoning", result.reasoning), ("reply", result.text)):
            if not outcome and (loop := await asyncio.to_thread(turn.reviewer.runaway, text, answers.has_looped(turn))):
                outcome = _refuse(turn, name, text, loop)
    turn.for_message(streaming.Streams).unchecked = 0
    return outcome


def check_call(turn: Turn, call: ToolCall) -> Outcome | None:
    mode, tool = turn.settings.degeneracy.mode, call.name
    # A call inside `parallel` was judged with its batch.
    finding = turn.reviewer.looping_argument(tool, call.args) if turn.agent.is_in_loop else None
    if finding is None or (tool == stock.RESPONSE and answers.has_looped(turn)):
        return None
    question, case = _question(turn, finding), cases.argument(tool, call.args, turn.reviewer.rules)

    def follow(decision: Decision) -> Block | None:
        if mode == "ask":
            note = f"{decision.phrase}. {question.what}"
            turn.effects.record(Event(EventKind.QUESTION, decision, note, case, tool=tool))
        else:
            turn.effects.warn_user(question.notice(decision.phrase))
        turn.effects.save_incident(tool, finding.argument, finding.loop, finding.text, decision)
        if decision.runs:
            return None
        prompt, fate = turn.agent.prompt, Fate.DENIED if decision is Decision.DENIED else Fate.BLOCKED
        result = prompt("degenerate.result", what=question.what, why=prompt(f"degenerate.{decision}"))
        advice = prompt("degenerate.heed_user" if decision.is_users else "degenerate.advice")
        return Block(f"{result} {advice}", f"{decision.phrase}.", question.what, case, fate, decision)

    turn.effects.count("degenerate_calls")
    if mode == "ask":
        return AskUser(question, follow)
    return follow(Decision.WARNED if mode == "warn" else Decision.REFUSED)


def _refuse(turn: Turn, place: str, text: str, loop: Loop | None) -> Outcome:
    if loop is None:
        case = cases.limit("characters in a reply", MAX_BYTES, len(text))
        return for_verdict(JudgedReply(Reply(text), Refusal(Cause.TOO_LARGE), case=case))
    turn.effects.save_incident("", place, loop, text, "cut")
    case = cases.runaway_reply(text, turn.reviewer.rules)
    return for_verdict(JudgedReply(Reply(text), Refusal(Cause.DEGENERATE), case=case))


def _question(turn: Turn, finding: Finding) -> Question:
    is_answer = finding.tool == stock.RESPONSE
    return Question(
        f"{'the answer' if is_answer else 'a call'} looks like a loop",
        f"{turn.label(finding.tool)}: the argument {turn.label(finding.argument)} {finding.loop.describe()}",
        "" if is_answer else recap.subject(turn, finding.tool, finding.args),
        "…" + turn.mask.text(finding.text)[-_PREVIEW:],
    )
