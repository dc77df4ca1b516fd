"""Refuse a reply: nothing runs, the user gets one line and the model is asked again."""

from ...core.verdict import Cause, Refusal, dump_json, encodable
from ...review import explain
from .. import records
from ..boundary import contained
from ..turn import Turn

_KEPT_OUT_OF_HISTORY = (Cause.DEGENERATE, Cause.TOO_LARGE, Cause.TOO_DEEP, Cause.EMPTY)


def refuse(turn: Turn, raw: str, refusal: Refusal, model: str = "", in_history: bool = False) -> None:
    """The host's breaker may raise from here."""
    turn.step.refusal = turn.monologue.last_refusal = refusal
    turn.monologue.last_reply = ""
    # Whatever else fails, the warning must be given: it is what brings the retries to an end.
    with contained(turn.agent.raw, "refusal.refuse"):
        if in_history:
            turn.history.rewrite_reply(raw, _for_history(turn, raw, refusal))
        else:
            turn.history.add_reply(_for_history(turn, raw, refusal), turn.page.step_id)
        turn.page.close_step_unused(turn.chat.masked(raw))
        records.reply(turn, raw, refusal, model)
    turn.warn_model(turn.history.misformat_warning, f"Reply refused, nothing ran: {explain(refusal, turn.label)}.")
    turn.monologue.cut_unanswered = False


def _for_history(turn: Turn, raw: str, refusal: Refusal) -> str:
    """A model copies what it sees in history."""
    settings = turn.settings
    if refusal.cause in _KEPT_OUT_OF_HISTORY or not raw.strip():
        return "{}"
    if refusal.markup and settings.beautify_enabled and settings.suppress_xml:
        return "{}"
    if refusal.cause == Cause.PLAIN_TEXT:
        return dump_json({"thoughts": [raw]}, settings.indent, settings.minify)
    return encodable(raw)
