"""Hold the request that follows a refusal to an output schema, where the server takes one."""

from dataclasses import dataclass, field

from ...core.calls import output_schema
from ...core.verdict import Cause
from ...host.chat_model import Request
from ...host.lines import Line
from ...host.model_call import ModelCall
from ..decisions import HoldTo, Resend
from ..turn import Turn

_NEVER_HELD = (Cause.BACKSLASH, Cause.AMBIGUOUS)
"""A grammar would end a string at its first bare quote."""
_PASSING_TROUBLE = (408, 429, 503)

_refuses_schemas: set[str] = set()


@dataclass
class Held:
    model: str = ""
    failed: bool = False
    may_be_rejected: bool = False


@dataclass
class Rejections:
    """Our modules are dropped whenever a plugin changes."""

    models: set[str] = field(default_factory=set)


def hold(turn: Turn, request: Request) -> HoldTo | None:
    refusal, wanted, held = turn.last_refusal, turn.settings.constrain_output, turn.for_model(Held)
    held.model = held.model if held.failed else ""
    if wanted == "never" or held.failed or (refusal is None and wanted != "always"):
        return None
    # A grammar may not let a call be sent again unchanged.
    was_native = turn.pending.retry and turn.pending.retry.asked.judged.is_native
    if was_native or (refusal and (refusal.asks_once or refusal.cause in _NEVER_HELD)):
        return None
    _refuses_schemas.update(turn.for_chat(Rejections).models)
    is_wanted = wanted != "local" or request.is_local
    if not is_wanted or request.model_name in _refuses_schemas or request.has_output_format:
        return None
    attempt = refusal.call if refusal and refusal.cause in (Cause.NO_ARGUMENTS, Cause.BAD_ARGUMENT) else None
    # Without an example, the action that the model named may not be the one that it wants.
    attempt = attempt if refusal and refusal.detail and refusal.detail.example else None
    # A model that fails again when it is held may be trying to do something else.
    attempt = attempt if turn.pending.retry and turn.pending.retry.number == 1 else None
    held.model = request.model_name
    return HoldTo(
        (attempt and output_schema.for_attempt(attempt, turn.tools)) or output_schema.for_any(turn.tools.accepted)
    )


def drop_rejected(turn: Turn, call: ModelCall) -> Resend | None:
    """No status tells a rejected schema from other trouble, so only a success without it does."""
    held, result = turn.for_model(Held), call.text_result
    failed = call.broke or (result is not None and not (result.text + result.reasoning).strip())
    if held.model and failed and not held.failed:
        held.failed, held.may_be_rejected = True, call.error_status not in _PASSING_TROUBLE
        return Resend(Line("Asking again, without an output schema", "The request with one failed."))
    if failed:
        # It failed without the schema too. None is sent until the server works again.
        held.may_be_rejected = False
    elif not call.was_interrupted:
        if held.failed and held.may_be_rejected:
            _refuses_schemas.add(held.model)
            turn.for_chat(Rejections).models.add(held.model)
        held.model, held.failed = "", False
    return None
