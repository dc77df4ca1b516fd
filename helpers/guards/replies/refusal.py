"""Refuse a reply: nothing runs, the user gets one line and the model is asked again."""

from ...core import partial
from ...core.verdict import Cause, Refusal, dump_json, encodable
from ...host.page import Line
from ...review import explain
from .. import records
from ..boundary import contained
from ..state import PendingRetry
from ..turn import Turn
from . import guidance

FRESH_TRIES = 3
"""After these, the same request with the same note is unlikely to help, and the model gets to see what it wrote."""
MAX_DRAFT = 1000
"""Characters of a refused reply that may stay in history once the model has done better."""
_KEPT_FROM_MODEL = (Cause.DEGENERATE, Cause.TOO_LARGE, Cause.TOO_DEEP, Cause.EMPTY, Cause.CUT_OFF)
"""A model that sees its cut-off call sends only the rest, which would then run alone."""


def refuse(turn: Turn, raw: str, refusal: Refusal, in_history: bool = False) -> None:
    """The host's breaker may raise from here."""
    turn.step.refusal, turn.monologue.last_reply = refusal, ""
    retry = None
    # Whatever else fails, the warning must be given: it is what brings the retries to an end.
    with contained(turn.agent.raw, "refusal.refuse"):
        before = turn.monologue.retry
        turn.history.remove(before.messages if before else [])
        retry = PendingRetry(refusal, before.number + 1 if before else 1, turn.step.is_native)
        turn.monologue.retry = retry
        _keep_partial_answer(turn, raw, refusal)
        _store(turn, raw, retry, in_history)
        turn.page.close_step_unused(turn.chat.masked(raw))
        records.reply(turn, raw, refusal)
    try:
        line = Line(
            f"Reply not run: {refusal.cause.phrase}", f"Reply refused, nothing ran: {explain(refusal, turn.label)}."
        )
        turn.warn_model(turn.history.misformat_warning, line)
    finally:
        # With a note, the warning is there only to be counted, by the host's breaker and ours.
        if retry and (retry.note or retry.messages) and (warning := turn.history.last_warning):
            turn.history.remove([warning]) if retry.note else retry.messages.append(warning)


def settle(turn: Turn) -> None:
    """A reply has been accepted, so what was refused before it is dead."""
    retry, turn.monologue.retry, turn.monologue.partial_answer = turn.monologue.retry, None, ""
    if retry and retry.note:
        turn.history.replay_next()
    elif retry and (turn.settings.retry_style == "fresh" or len(retry.draft) > MAX_DRAFT):
        turn.history.remove(retry.messages)


def _store(turn: Turn, raw: str, retry: PendingRetry, in_history: bool) -> None:
    refusal, draft = retry.refusal, _draft(turn, raw, retry.refusal)
    if in_history:
        stored = turn.history.rewrite_reply(raw, draft)
        retry.draft, retry.messages = draft, [stored] if stored else []
    elif refusal.cause == Cause.PLAIN_TEXT:
        turn.history.add_reply(draft, turn.page.step_id)
    elif turn.settings.retry_style == "warn" or retry.number > FRESH_TRIES:
        retry.draft = draft
        retry.messages.append(turn.history.add_reply(draft, turn.page.step_id))
    else:
        # A question about a reply needs the reply. Any other draft is only copied, faults and all.
        is_question = refusal.asks_once or refusal.cause == Cause.INTENT
        retry.draft = turn.chat.masked(draft) if is_question else ""
        retry.note = guidance.note(turn, refusal)


def _keep_partial_answer(turn: Turn, raw: str, refusal: Refusal) -> None:
    text = (
        raw
        if refusal.cause == Cause.UNFINISHED
        else partial.answer(raw, turn.tools)
        if refusal.cause == Cause.CUT_OFF
        else ""
    )
    turn.monologue.partial_answer = max(turn.monologue.partial_answer, text or "", key=len)


def _draft(turn: Turn, raw: str, refusal: Refusal) -> str:
    """A model copies what it sees."""
    settings = turn.settings
    if refusal.cause in _KEPT_FROM_MODEL or not raw.strip():
        return "{}"
    if refusal.markup and settings.beautify_enabled and settings.suppress_xml:
        return "{}"
    if refusal.cause == Cause.PLAIN_TEXT:
        return dump_json({"thoughts": [raw]}, settings.indent, settings.minify)
    return encodable(raw)
