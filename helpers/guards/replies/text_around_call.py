"""Words around a call: learn that a model narrates, and ask the user when the model has not settled the doubt."""

import asyncio
from dataclasses import dataclass, replace

from ...core.replies import narration
from ...core.replies.calls import fitting
from ...core.replies.calls.shape import same_call
from ...core.replies.reading import words_around
from ...core.verdict import Call, Cause, Refusal
from ...core.work import stock
from ...host.notices import Decision, Question
from ...store.entries import EventKind
from .. import recap
from ..outcomes import AskAgain, AskUser, Event, JudgedReply, Outcome, Stop, for_verdict
from ..turn import Turn
from . import retrying

_WORDS, _PREVIEW = 400, 2000


@dataclass
class Decisions:
    """What came of the questions to the user since their last message."""

    went_unanswered: bool = False


def narrates(turn: Turn) -> bool:
    """Tells whether the model is known to narrate in this chat. A reset gives the chat a new log, and so forgets it."""
    return bool(turn.chat.load("narrates") == turn.chat.log_id)


def learn(turn: Turn, judged: JudgedReply) -> None:
    """Notes that the model narrates, if it has just confirmed a call that it had introduced with words."""
    retry, verdict = retrying.current(turn), judged.verdict
    if (
        not retry
        or retry.refusal.cause != Cause.INTENT
        or not (asked := retry.refusal.call)
        or verdict == retry.refusal
    ):
        return
    sent = verdict.call if isinstance(verdict, Refusal) else verdict
    meant = [each for each in (asked, fitting.fit(asked, turn.tools)) if isinstance(each, Call)]
    is_confirmed = isinstance(sent, Call) and any(same_call(each, sent) for each in meant)
    if is_confirmed and turn.settings.learn_narration and narration.ends_in_call(retry.judged.raw, turn.tools):
        turn.effects.save_in_chat("narrates", turn.chat.log_id)


async def ask_user(turn: Turn, judged: JudgedReply) -> Outcome | None:
    """Puts the call to the user if the model was asked to confirm it, and its new reply is in doubt too."""
    doubt, reply, decisions = judged.verdict, judged.reply, turn.for_message(Decisions)
    if not isinstance(doubt, Refusal) or doubt.cause != Cause.INTENT or not doubt.call:
        return None
    if reply.answers is None or reply.answers.cause != Cause.INTENT:
        decisions.went_unanswered = False
        return None
    reviewer = replace(turn.reviewer, rules=replace(turn.reviewer.rules, trust_text_around_call=True))
    fresh = replace(reply, answers=None)
    meant = JudgedReply(fresh, await asyncio.to_thread(reviewer.read, fresh), is_trusted=True)
    call = meant.verdict
    if not isinstance(call, Call) or call.name == stock.RESPONSE:
        return for_verdict(meant)
    words = turn.mask.text(words_around(reply.text, turn.tools))
    quote = words if len(words) <= _WORDS else f"{words[: _WORDS // 2]} … {words[-_WORDS // 2 :]}"
    if decisions.went_unanswered:
        notice = turn.agent.prompt("stop.unsettled", words=recap.as_code(quote))
        event = Event(EventKind.GIVE_UP, "stopped", f"nobody could say if a call was meant: {quote}", judged, "aborts")
        return AskAgain(judged, doubt, Stop(f"{notice}\n\n{turn.agent.prompt('stop.text_around_call')}", event))
    what, subject = f"{turn.label(call.name)}: the model wrote “{quote}”", recap.subject(turn, call.name, call.args)

    def follow(decision: Decision) -> Outcome:
        turn.effects.record(Event(EventKind.QUESTION, decision, f"{decision.phrase}. {what}", judged, tool=call.name))
        decisions.went_unanswered = not decision.runs and not decision.is_users
        if decision.runs or decision is Decision.DENIED:
            return for_verdict(replace(meant, is_denied=not decision.runs))
        return AskAgain(judged, doubt, decision=decision)

    preview = turn.mask.text(reply.text)[:_PREVIEW]
    return AskUser(Question("is this call meant?", what, subject, preview, "Show the reply"), follow)
