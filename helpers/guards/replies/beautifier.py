"""Give history, the log and the tool one clean text, whatever the host and other plugins have done to it."""

from ...core.calls import stock
from ...core.verdict import Answer, Call, encodable
from ...host.messages import NewMessage
from ..decisions import Accept, Judged, Redraw, Rewrite
from ..turn import Turn


def accept(turn: Turn, judged: Judged, verdict: Call | Answer) -> Accept:
    settings, raw = turn.settings, judged.raw
    call = verdict if isinstance(verdict, Call) else stock.answer_call(verdict.text)
    # The host's parser splits an escaped emoji in two.
    misreads = call is not judged.verdict or bool(call.fixes) or "\\u" in raw or raw != encodable(raw)
    plain = call.to_json() if misreads else raw
    clean = call.to_json(settings.indent, settings.minify) if settings.beautify_enabled else plain
    return Accept(judged, verdict, clean, stock.answer_of(call), misreads)


def redraw(turn: Turn, event: None) -> Redraw | None:
    """Later hosts draw the raw text once more after our correction."""
    accepted = turn.step.accepted
    return Redraw(accepted, accepted.clean, in_full=True) if accepted and accepted.host_misreads else None


def mask_reply(turn: Turn, message: NewMessage) -> Rewrite | None:
    """A repair escapes the quotes in a secret that the model typed, and the host masks it only unescaped."""
    return Rewrite(turn.chat.masked(message.text)) if turn.step.accepted and message.text is not None else None


def tidy_log(turn: Turn, event: None) -> Redraw | None:
    if not (accepted := turn.step.accepted):
        return None
    return Redraw(accepted, accepted.clean if turn.settings.update_log else accepted.judged.raw, in_full=False)
