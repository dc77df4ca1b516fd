"""Hold the request that follows a refusal to an output schema, where the server takes one."""

import time
from dataclasses import dataclass
from typing import Any

from ...core.replies.calls import output_schema
from ...core.verdict import Cause
from ...host.chat_model import Request
from ...host.model_call import ModelCall
from ...host.notices import Notice
from ..outcomes import Resend
from ..turn import Turn
from . import retrying

_NEVER_HELD = (Cause.BACKSLASH, Cause.AMBIGUOUS)
"""A grammar would end a string at its first bare quote."""
_PASSING_TROUBLE = (408, 429, 503)

_REJECTIONS, _SECONDS = 2, 3600
"""After so many rejections within so long, a server gets no schema. One alone may be any passing error."""

_rejected_at: dict[str, list[float]] = {}


@dataclass
class Held:
    server: str = ""
    failed: bool = False
    may_be_rejected: bool = False


def _recent_rejections(server: str) -> list[float]:
    return [each for each in _rejected_at.get(server, ()) if time.monotonic() - each < _SECONDS]


def hold(turn: Turn, request: Request) -> None:
    retry, wanted, held = retrying.current(turn), turn.settings.constrain_output, turn.for_model(Held)
    if held.failed:
        return
    held.server = ""
    if wanted == "never" or request.wants_function_calls or (retry is None and wanted != "always"):
        return
    # A grammar may not let a call be sent again unchanged.
    if retry and (retry.judged.is_native or retry.refusal.asks_once or retry.refusal.cause in _NEVER_HELD):
        return
    is_wanted = wanted != "local" or request.is_local
    if is_wanted and len(_recent_rejections(request.server)) < _REJECTIONS and not request.has_output_format:
        held.server = request.server
        turn.effects.hold_to_schema(request, _for_attempt(turn, retry) or output_schema.for_any(turn.tools.accepted))


def _for_attempt(turn: Turn, retry: retrying.Retry | None) -> dict[str, Any] | None:
    """Returns the schema of the action that the model tried to call, if it is sure that it still wants that one."""
    # A model that fails again when it is held may be trying to do something else.
    if not retry or retry.number > 1 or retry.refusal.cause not in (Cause.NO_ARGUMENTS, Cause.BAD_ARGUMENT):
        return None
    # There is no example if the action that it named would do harm.
    call, detail = retry.refusal.call, retry.refusal.detail
    return output_schema.for_attempt(call, turn.tools) if call and detail and detail.example else None


def drop_rejected(turn: Turn, call: ModelCall) -> Resend | None:
    """Sends a failed request again without its schema. Only a success then shows that the schema was the trouble."""
    held, result = turn.for_model(Held), call.text_result
    if call.broke_at_filter:
        return None
    failed = call.broke or (result is not None and not (result.text + result.reasoning).strip())
    if held.server and failed and not held.failed:
        held.failed, held.may_be_rejected = True, call.error_status not in _PASSING_TROUBLE
        return Resend(Notice("Asking again, without forcing valid JSON", "The request that forced it has failed."))
    if failed:
        # It failed without the schema too. None is sent until the server works again.
        held.may_be_rejected = False
    elif not call.was_interrupted:
        if held.failed and held.may_be_rejected:
            _rejected_at[held.server] = [*_recent_rejections(held.server), time.monotonic()]
        held.server, held.failed = "", False
    return None
