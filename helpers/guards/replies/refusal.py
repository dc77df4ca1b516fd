"""What follows from a verdict, and what the model is shown of a reply that is refused."""

from ...core.verdict import Cause, Fault, Refusal, dump_json, encodable
from ...host.model_call import ModelCall
from ..decisions import Accept, Add, AskAgain, Judged
from ..turn import Turn
from . import answers, beautifier, clarifier

FRESH_TRIES = 3
"""After these, the same request with the same note is unlikely to help, and the model gets to see what it wrote."""
_KEPT_FROM_MODEL = (Cause.DEGENERATE, Cause.TOO_LARGE, Cause.TOO_DEEP, Cause.EMPTY, Cause.CUT_OFF)
"""A model that sees its cut-off call sends only the rest, which would then run alone."""


def decide(turn: Turn, judged: Judged, in_history: bool = False) -> Accept | AskAgain:
    verdict = judged.verdict
    if not isinstance(verdict, Refusal):
        return beautifier.accept(turn, judged, answers.completed(turn, verdict))
    draft, tries = _draft(turn, judged.raw, verdict), turn.pending.retry.number if turn.pending.retry else 0
    if in_history or verdict.cause == Cause.PLAIN_TEXT or turn.settings.retry_style == "warn" or tries >= FRESH_TRIES:
        return AskAgain(judged, verdict, draft, "")
    # A question about a reply needs the reply. Any other draft is only copied, faults and all.
    is_question = verdict.asks_once or verdict.cause == Cause.INTENT
    draft = turn.chat.masked(draft) if is_question and not _may_be_cut(verdict) else ""
    return AskAgain(judged, verdict, draft, clarifier.note(turn, verdict, judged.is_native, judged.raw))


def add_note(turn: Turn, call: ModelCall) -> Add | None:
    retry = turn.pending.retry
    return Add(retry.asked.note, retry.asked.draft) if retry and retry.asked.note else None


def _draft(turn: Turn, raw: str, refusal: Refusal) -> str:
    """A model copies what it sees."""
    settings = turn.settings
    if refusal.cause in _KEPT_FROM_MODEL or _may_be_cut(refusal) or not raw.strip():
        return "{}"
    if refusal.markup and settings.beautify_enabled and settings.suppress_xml:
        return "{}"
    if refusal.cause == Cause.PLAIN_TEXT:
        return dump_json({"thoughts": [raw]}, settings.indent, settings.minify)
    return encodable(raw)


def _may_be_cut(refusal: Refusal) -> bool:
    return refusal.detail is not None and refusal.detail.fault == Fault.OPEN_VALUE
