"""Put an accepted reply in the place of the raw one, or keep a refused one from running."""

import uuid
from dataclasses import dataclass, replace

from ...core import partial
from ...core.calls import stock
from ...core.prose import rest_of_answer
from ...core.verdict import Call, Cause, Fault
from ...host.history import History
from ...host.lines import Line
from ...host.model_call import ModelCall
from ...host.page import Page
from ...host.tool_call import Dispatch
from ...review import explain
from ..decisions import Accept, AcceptNative, AskAgain, Redraw
from ..faults import contained
from ..turn import Retry, Turn
from . import records

MAX_DRAFT = 1000
"""Characters of a refused reply that may stay in history once the model has done better."""


@dataclass
class Sent:
    text: str = ""


async def accept(turn: Turn, event: ModelCall | Dispatch, accepted: Accept) -> None:
    page, history = Page(turn.agent.raw), History(turn.agent.raw)
    judged, verdict, clean = accepted.judged, accepted.verdict, accepted.clean
    is_mended = isinstance(verdict, Call) and bool(verdict.fixes)
    _end_retry(turn)
    if isinstance(event, Dispatch):
        event.rewrite(clean)
        if is_mended or not isinstance(verdict, Call):
            history.rewrite_reply(judged.raw, clean)
    elif result := event.text_result:
        _allow_if_new(turn, result.text if result.text.strip() and not judged.reply.cuts else judged.raw)
        result.rewrite(clean, turn.chat.masked(clean))
        if is_mended or judged.reply.cuts:
            history.replay_next()
    turn.step.accepted = accepted
    if accepted.host_misreads or judged.reply.cuts:
        await redraw(turn, Redraw(accepted, clean, in_full=True))
    if accepted.answer and not page.has_bubble and isinstance(verdict, Call):
        # The response tool also takes `message`, for which the host draws no bubble.
        await page.show(replace(verdict, args=stock.answer_call(accepted.answer).args).to_json())
    if isinstance(event, Dispatch) and turn.settings.beautify_enabled:
        await redraw(turn, Redraw(accepted, clean if turn.settings.update_log else judged.raw, in_full=False))
    records.reply(turn, judged, event.model)


def accept_native(turn: Turn, model_call: ModelCall, accepted: AcceptNative) -> None:
    result, calls = model_call.native_result, [j.verdict for j in accepted.calls if isinstance(j.verdict, Call)]
    assert result
    _end_retry(turn)
    for native, call, judged in zip(result.calls, calls, accepted.calls, strict=True):
        records.reply(turn, judged, model_call.model)
        if call.fixes:
            native.rewrite(call)
    # The host compares only the text beside the calls, which may be the same for different ones.
    _allow_if_new(turn, "".join(call.to_json() for call in calls))
    if fixes := frozenset().union(*(call.fixes for call in calls)):
        result.refresh_text()
        Page(turn.agent.raw).set_step(turn.chat.masked(result.text), explain(replace(calls[0], fixes=fixes)))


async def redraw(turn: Turn, decision: Redraw) -> None:
    page, accepted = Page(turn.agent.raw), decision.accepted
    if decision.in_full:
        await page.show(accepted.clean)
        if accepted.answer is None:
            page.withdraw_bubble()
    elif accepted.answer:
        page.set_bubble(accepted.answer)
    page.set_step(turn.chat.masked(decision.details), explain(accepted.verdict))


def ask_again(turn: Turn, event: ModelCall | Dispatch, asked: AskAgain) -> None:
    """The host's breaker may raise from here."""
    page, history, before = Page(turn.agent.raw), History(turn.agent.raw), turn.pending.retry
    refusal, raw, turn.for_message(Sent).text = asked.refusal, asked.judged.raw, ""
    retry = turn.pending.retry = Retry(asked, before.number + 1 if before else 1, *_longest_answer(turn, asked))
    # Whatever else fails, the warning must be given: it is what brings the retries to an end.
    with contained(turn.agent.raw, "replies.ask_again"):
        history.remove(before.messages if before else [])
        if isinstance(event, Dispatch):
            retry.messages.extend(filter(None, [history.rewrite_reply(raw, asked.draft)]))
        elif not asked.note:
            message = history.add_reply(asked.draft, page.step_id)
            # As a thought it is there to stay.
            retry.messages.extend([message] * (refusal.cause != Cause.PLAIN_TEXT))
        page.close_step_unused(turn.chat.masked(raw))
        records.reply(turn, asked.judged, event.model)
    line = Line(
        f"Reply not run: {refusal.cause.phrase}", f"Reply refused, nothing ran: {explain(refusal, turn.label)}."
    )
    try:
        warn(turn, turn.agent.misformat_warning, line)
    finally:
        # With a note, the warning is there only to be counted, by the host's breaker and ours.
        if (asked.note or retry.messages) and (warning := history.last_warning):
            history.remove([warning]) if asked.note else retry.messages.append(warning)
    event.retry()


def warn(turn: Turn, text: str, line: Line) -> None:
    """The user's line takes the place of any half answer."""
    page, shared_id = Page(turn.agent.raw), str(uuid.uuid4())
    page.withdraw_bubble()
    page.warn(line, shared_id)
    History(turn.agent.raw).add_warning(text, shared_id)


def _end_retry(turn: Turn) -> None:
    history, retry, turn.pending.retry = History(turn.agent.raw), turn.pending.retry, None
    if retry and retry.asked.note:
        history.replay_next()
    elif retry and (turn.settings.retry_style == "fresh" or len(retry.asked.draft) > MAX_DRAFT):
        history.remove(retry.messages)


def _allow_if_new(turn: Turn, text: str) -> None:
    """Replies that differed must not become a repeat by being tidied."""
    sent = turn.for_message(Sent)
    if text != sent.text:
        History(turn.agent.raw).allow_repeat()
    sent.text = text


def _longest_answer(turn: Turn, asked: AskAgain) -> tuple[str, bool]:
    refusal, raw, before = asked.refusal, asked.judged.raw, turn.pending.retry
    text = raw if refusal.cause == Cause.UNFINISHED else ""
    broke_off = asked.judged.reply.cut_off or (refusal.detail is not None and refusal.detail.fault == Fault.BROKE_OFF)
    if refusal.cause == Cause.CUT_OFF:
        texts = [partial.answer(each, turn.tools) or "" for each in (*asked.judged.reply.cuts, raw)]
        text, broke_off = max(texts, key=len), True
    if before and before.answer_broke_off and (both := text and rest_of_answer.after(before.partial_answer, text)):
        return both, True
    if before and len(before.partial_answer) >= len(text):
        return before.partial_answer, before.answer_broke_off
    return text, broke_off and bool(text)
