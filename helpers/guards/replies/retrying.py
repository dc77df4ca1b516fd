"""Keep a refused reply from running, and tell the model why in the next request."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from ...core.judge import judge
from ...core.loops import stale_text
from ...core.replies import partial
from ...core.verdict import Cause, Fault, Refusal, dump_json, encodable
from ...host.history import History
from ...host.messages import NewMessage
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ...host.page import Page
from ...host.tool_call import Dispatch
from ...review import explain
from ..faults import contained
from ..outcomes import AskAgain, JudgedReply
from ..turn import Turn
from . import advice

FRESH_TRIES = 3
"""After so many, the same request with the same note is unlikely to help, so the model is shown what it wrote."""
MAX_DRAFT = 1000
"""A refused reply with more characters leaves history once the model has done better."""
_ASKED_IF_DONE = "Plain text: the model was asked whether it is done"
_KEPT_FROM_MODEL = (
    Cause.DEGENERATE,
    Cause.TOO_LARGE,
    Cause.TOO_DEEP,
    Cause.EMPTY,
    Cause.CUT_OFF,
    Cause.FILTERED,
    Fault.OPEN_VALUE,
)
"""A model copies what it sees. Shown its cut-off call, it sends only the rest, which would then run alone."""


@dataclass
class Retry:
    """The latest refusal. It lasts until a reply is accepted."""

    judged: JudgedReply
    refusal: Refusal
    number: int = 1
    is_in_history: bool = True
    """If not, the model is told only by a note at the end of the next request."""
    draft: str = ""
    """What the model is shown of its reply."""
    parts: tuple[str, ...] = ()
    """The parts of an answer that broke off, as they came."""
    goes_on: bool = False
    """The refused reply was a new part of that answer, and the model may send more."""
    is_counted: bool = False
    """One of our own limits has counted this refusal, so the host's breaker need not."""
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    messages: list[Any] = field(default_factory=list)
    """What the refusal has put into history."""


@dataclass
class Retries:
    current: Retry | None = None


def current(turn: Turn) -> Retry | None:
    return turn.for_message(Retries).current


def last_refusal(turn: Turn) -> Refusal | None:
    return retry.refusal if (retry := current(turn)) else None


def parts_before(turn: Turn, judged: JudgedReply) -> tuple[str, ...]:
    """Returns the parts of an answer that have come before this reply."""
    return (*(retry.parts if (retry := current(turn)) else ()), *filter(None, [judged.follows]))


def goes_on(turn: Turn, parts: tuple[str, ...], text: str) -> bool:
    """Tells whether a text that broke off is a new part of the answer, after which the model may send another."""
    is_new = not any(text.strip() in each for each in parts)
    return is_new and len(parts) + 1 < max(2, turn.settings.continue_cut_off)


def keep_back(turn: Turn, event: ModelCall | Dispatch, asked: AskAgain) -> None:
    """Starts or goes on with a retry, and shows the user that nothing ran."""
    page, history, before = Page(turn.agent.raw), History(turn.agent.raw), current(turn)
    refusal, raw, parts = asked.refusal, asked.judged.raw, parts_before(turn, asked.judged)
    retry = turn.for_message(Retries).current = Retry(asked.judged, refusal, before.number + 1 if before else 1)
    # Whatever fails here, the reply must not run, and it must be counted.
    with contained("retrying.keep_back", turn.agent.raw):
        is_fresh = turn.settings.retry_style == "fresh" and retry.number <= FRESH_TRIES
        retry.is_in_history = not is_fresh or isinstance(event, Dispatch) or refusal.cause == Cause.PLAIN_TEXT
        _keep_answer(turn, retry, parts)
        retry.draft = _draft(turn, retry)
        history.remove(before.messages if before else [])
        if isinstance(event, Dispatch):
            retry.messages.extend(filter(None, [history.rewrite_reply(event.reply, retry.draft)]))
        elif retry.is_in_history:
            message = history.add_reply(retry.draft, page.step_id)
            # Plain text that is kept as a thought is there to stay.
            if refusal.cause != Cause.PLAIN_TEXT:
                retry.messages.append(message)
        page.close_step_unused(turn.chat.masked(raw))
        turn.effects.record_reply(asked.judged, event.model)
        text = f"Reply refused, nothing ran: {explain(refusal, turn.label)}."
        page.withdraw_bubble()
        title = f"Reply not run: {refusal.cause.phrase}"
        page.warn(Notice(_ASKED_IF_DONE if refusal.fault == Fault.NO_CALL else title, text), retry.id)


def add_warning(turn: Turn) -> None:
    """Adds the host's own warning after a refused reply in history. The host's breaker may raise from here."""
    history = History(turn.agent.raw)
    if not (retry := current(turn)):
        return
    if retry.is_in_history:
        if retry.is_counted:
            history.reset_breaker()
        history.add_warning(turn.agent.misformat_warning, retry.id)
        if retry.messages:
            retry.messages.extend(filter(None, [history.last_warning]))
    elif not retry.is_counted:
        history.count_towards_breaker(turn.agent.misformat_warning, retry.id)


def finish(turn: Turn, remove_drafts: bool = False) -> None:
    """Ends the retry. With `retry_style: warn`, a short draft and its warning stay in history."""
    history, retries = History(turn.agent.raw), turn.for_message(Retries)
    retry, retries.current = retries.current, None
    if retry and not retry.is_in_history:
        history.replay_next()
    elif retry and (remove_drafts or turn.settings.retry_style == "fresh" or len(retry.draft) > MAX_DRAFT):
        history.remove(retry.messages)


def add_note(turn: Turn, call: ModelCall) -> None:
    if (retry := current(turn)) and not retry.is_in_history:
        note = turn.agent.misformat_warning
        if turn.settings.clarify_misformat_warning:
            note = turn.agent.prompt("retry_note", advice=_advice(turn, retry))
        turn.effects.add_to_request(call, note, retry.draft)


def name_the_cause(turn: Turn, message: NewMessage) -> None:
    """Adds our advice to the host's warning about a misformat, on its way into history."""
    if message.warning is None or message.warning != turn.agent.misformat_warning:
        return
    if not (retry := current(turn)):
        verdict = judge(turn.agent.last_reply, turn.tools)
        cause = advice.for_refusal(turn, verdict if isinstance(verdict, Refusal) else Refusal(Cause.UNREADABLE))
        turn.effects.rewrite(message, f"{message.warning.strip()} {cause}")
    elif retry.judged.is_native or advice.wants_function_calls(turn):
        # The host's words are about the format of the envelope, which a native call does not have.
        turn.effects.rewrite(message, _advice(turn, retry))
    else:
        turn.effects.rewrite(message, f"{message.warning.strip()} {_advice(turn, retry)}")


def _advice(turn: Turn, retry: Retry) -> str:
    if retry.goes_on:
        return turn.agent.prompt("fault.broke_off")
    return advice.for_refusal(turn, retry.refusal, retry.judged.is_native, retry.judged.raw)


def _draft(turn: Turn, retry: Retry) -> str:
    settings, refusal, raw = turn.settings, retry.refusal, retry.judged.raw
    if retry.goes_on:
        return turn.chat.masked(
            "\n".join(each for part in retry.parts for each in stale_text.without_repetition(part) if each)
        )
    is_kept_back = not raw.strip() or any(
        each.cause in _KEPT_FROM_MODEL or each.fault in _KEPT_FROM_MODEL for each in refusal.all
    )
    # A question about a reply needs the reply. Any other draft is only copied, faults and all.
    if not retry.is_in_history and (is_kept_back or not (refusal.asks_once or refusal.cause == Cause.INTENT)):
        return ""
    if is_kept_back or (refusal.markup and settings.beautify_enabled and settings.suppress_xml):
        return "{}"
    if refusal.cause == Cause.PLAIN_TEXT:
        return dump_json({"thoughts": [raw]}, settings.indent, settings.minify)
    return encodable(raw) if retry.is_in_history else turn.chat.masked(raw)


def _keep_answer(turn: Turn, retry: Retry, before: tuple[str, ...]) -> None:
    """Keeps each part of an answer that broke off, so that none of it is lost."""
    refusal, judged, text = retry.refusal, retry.judged, ""
    if refusal.cause in (Cause.CUT_OFF, Cause.FILTERED):
        text = partial.answer(judged.raw, turn.tools) or ""
    elif refusal.cause == Cause.UNFINISHED and (before or refusal.fault == Fault.BROKE_OFF):
        text = judged.raw
    retry.parts = (*partial.unrepeated(before, text), text) if text else before
    retry.goes_on = bool(text) and refusal.cause != Cause.FILTERED and goes_on(turn, before, text)
