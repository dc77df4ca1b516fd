"""A model was asked to send its call alone, and has added text again. Only the user can say whether it is meant."""

import asyncio
from dataclasses import dataclass, field, replace

from ...core.calls import copies, denials, stock
from ...core.reading import intent
from ...core.reading.reply import words_around
from ...core.verdict import Call, Cause, Refusal
from ...host.notices import Decision, Question
from ...host.tool_call import ToolCall
from ...store.entries import EventKind
from .. import recap
from ..outcomes import AskAgain, AskUser, Block, Event, JudgedReply, Outcome, Stop, for_verdict
from ..turn import Turn

_WORDS, _PREVIEW = 400, 2000


@dataclass
class Decisions:
    went_unanswered: bool = False
    denied: list[Call] = field(default_factory=list)


async def ask_user(turn: Turn, judged: JudgedReply) -> Outcome | None:
    doubt, reply, decisions = judged.verdict, judged.reply, turn.for_message(Decisions)
    if not isinstance(doubt, Refusal) or doubt.cause != Cause.INTENT or not doubt.call:
        return None
    was_asked = reply.answers is not None and reply.answers.cause == Cause.INTENT
    words, trusted = turn.mask.text(words_around(reply.text, turn.tools)), turn.chat.load("trusted_words") or {}
    # The user has trusted a habit. Other words that speak against the call are still heeded.
    holds_back = intent.takes_back(words) or intent.asks(words)
    is_trusted = trusted.get("log") == turn.chat.log_id and (words == trusted["words"] or not holds_back)
    is_trusted = is_trusted and not copies.stands_in(doubt.call, reply.earlier)
    if not was_asked and not is_trusted:
        decisions.went_unanswered = False
        return None
    reviewer = replace(turn.reviewer, rules=replace(turn.reviewer.rules, trust_text_around_call=True))
    fresh = replace(reply, answers=None if was_asked else reply.answers)
    meant = JudgedReply(fresh, await asyncio.to_thread(reviewer.read, fresh), is_trusted=True)
    call = meant.verdict
    if is_trusted or not isinstance(call, Call) or call.name == stock.RESPONSE:
        return for_verdict(meant)
    quote = words if len(words) <= _WORDS else f"{words[: _WORDS // 2]} … {words[-_WORDS // 2 :]}"
    if decisions.went_unanswered:
        notice = turn.agent.prompt("stop.unsettled", words=recap.as_code(quote))
        event = Event(EventKind.GIVE_UP, "stopped", f"nobody could say if a call was meant: {quote}", judged, "aborts")
        return AskAgain(judged, doubt, Stop(f"{notice}\n\n{turn.agent.prompt('stop.text_around_call')}", event))
    what, subject = f"{turn.label(call.name)}: the model wrote “{quote}”", recap.subject(turn, call.name, call.args)

    def follow(decision: Decision) -> Outcome:
        turn.effects.record(Event(EventKind.QUESTION, decision, f"{decision.phrase}. {what}", judged, tool=call.name))
        decisions.went_unanswered = not decision.runs and not decision.is_users
        if decision is Decision.ALWAYS:
            turn.effects.save_in_chat("trusted_words", {"log": turn.chat.log_id, "words": words})
        if decision is Decision.DENIED:
            # It goes on to be blocked, so that the model is told in its result, and cannot send it alone.
            turn.top.for_message(Decisions).denied.append(call)
        return for_verdict(meant if decision.runs or decision is Decision.DENIED else judged)

    preview = turn.mask.text(reply.text)[:_PREVIEW]
    return AskUser(Question("is this call meant?", what, subject, preview, offers_always=True), follow)


def block_denied(turn: Turn, call: ToolCall) -> Block | None:
    if not any(denials.covers(each, Call(call.name, call.args)) for each in turn.top.for_message(Decisions).denied):
        return None
    result = f"Not run. {turn.agent.prompt('degenerate.denied')} {turn.agent.prompt('degenerate.heed_user')}"
    return Block(result, f"{Decision.DENIED.phrase}.", "you denied it", None, by_user=True)
