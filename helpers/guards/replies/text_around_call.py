"""A model that was asked to send its call alone, and has not: only the user can say whether it is meant."""

import asyncio
from dataclasses import dataclass, field, replace

from ...core.calls import copies, denials, stock
from ...core.reading import intent
from ...core.reading.reply import words_around
from ...core.verdict import Call, Cause, Refusal
from ...host.lines import Matter, Ruling
from ...host.tool_call import ToolCall
from ...store.entries import EventKind
from .. import recap
from ..decisions import AskUser, Block, Decisions, Judged, Record, Remember, Stop
from ..turn import Turn
from . import refusal

_WORDS, _PREVIEW = 400, 2000


@dataclass
class Rulings:
    went_unanswered: bool = False
    denied: list[Call] = field(default_factory=list)


async def settle(turn: Turn, judged: Judged) -> Decisions:
    doubt, reply, rulings = judged.verdict, judged.reply, turn.for_message(Rulings)
    if not isinstance(doubt, Refusal) or doubt.cause != Cause.INTENT or not doubt.call:
        return None
    was_asked = reply.answers is not None and reply.answers.cause == Cause.INTENT
    words, trusted = turn.screen.text(words_around(reply.text, turn.tools)), turn.chat.load("trusted_words") or {}
    # The user has trusted a habit. Other words that speak against the call are still heeded.
    holds_back = intent.takes_back(words) or intent.asks(words)
    is_trusted = trusted.get("log") == turn.chat.log_id and (words == trusted["words"] or not holds_back)
    is_trusted = is_trusted and not copies.stands_in(doubt.call, reply.earlier)
    if not was_asked and not is_trusted:
        rulings.went_unanswered = False
        return None
    ladder = replace(turn.ladder, rules=replace(turn.ladder.rules, trust_text_around_call=True))
    fresh = replace(reply, answers=None if was_asked else reply.answers)
    meant = Judged(fresh, await asyncio.to_thread(ladder.read, fresh), is_trusted=True)
    call = meant.verdict
    if is_trusted or not isinstance(call, Call) or call.name == stock.RESPONSE:
        return refusal.decide(turn, meant)
    quote = words if len(words) <= _WORDS else f"{words[: _WORDS // 2]} … {words[-_WORDS // 2 :]}"
    if rulings.went_unanswered:
        notice = turn.agent.prompt("stop.unsettled", words=recap.as_code(quote))
        record = Record(
            EventKind.GIVE_UP, "stopped", f"nobody could say if a call was meant: {quote}", judged, "aborts"
        )
        return refusal.decide(turn, judged), Stop(f"{notice}\n\n{turn.agent.prompt('stop.text_around_call')}", record)
    what, preview = f"{turn.label(call.name)}: the model wrote “{quote}”", turn.screen.text(reply.text)[:_PREVIEW]
    matter = Matter("is this call meant?", what, recap.subject(turn, call.name, call.args), preview, offers_always=True)

    def answered(ruling: Ruling) -> Decisions:
        record = Record(EventKind.QUESTION, ruling, f"{ruling.phrase}. {what}", judged, tool=call.name)
        rulings.went_unanswered = not ruling.runs and not ruling.is_users
        if ruling is Ruling.ALWAYS:
            return (
                record,
                Remember("trusted_words", {"log": turn.chat.log_id, "words": words}),
                refusal.decide(turn, meant),
            )
        if ruling is Ruling.DENIED:
            # It goes on to be blocked, so that the model is told in its result, and cannot send it alone.
            turn.top.for_message(Rulings).denied.append(call)
        return record, refusal.decide(turn, meant if ruling.runs or ruling is Ruling.DENIED else judged)

    return AskUser(matter, answered)


def block_denied(turn: Turn, call: ToolCall) -> Block | None:
    if not any(denials.covers(each, Call(call.name, call.args)) for each in turn.top.for_message(Rulings).denied):
        return None
    result = f"Not run. {turn.agent.prompt('degenerate.denied')} {turn.agent.prompt('degenerate.heed_user')}"
    return Block(result, f"{Ruling.DENIED.phrase}.", "you denied it", None, by_user=True)
