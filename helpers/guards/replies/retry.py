"""Shape the request that follows a refusal: its note, and the schema that holds the model to its attempt."""

from ...core.calls import output_schema
from ...core.verdict import Cause
from ...host.chat_model import Request
from ...host.model_call import ModelCall
from ...host.page import Line
from ..boundary import hook
from ..turn import Turn

_NEVER_HELD = (Cause.BACKSLASH, Cause.AMBIGUOUS)
"""A grammar would end a string at its first bare quote."""
_PASSING_TROUBLE = (408, 429, 503)

_refuses_schemas: set[str] = set()


@hook()
def add_note(turn: Turn, call: ModelCall) -> None:
    if turn.step.stop_notice or not call.is_main:
        return
    turn.step.may_hold = True
    if (retry := turn.monologue.retry) and retry.note:
        call.extend(retry.draft, retry.note)
        turn.history.replay_next()


@hook(lambda settings: settings.constrain_output != "never")
def hold_to_schema(turn: Turn, request: Request) -> None:
    # Continuations and other plugins' calls come through here too.
    is_main, turn.step.may_hold = turn.step.may_hold, False
    retry, wanted = turn.monologue.retry, turn.settings.constrain_output
    if not is_main or turn.monologue.schema_failure or (retry is None and wanted != "always"):
        return
    # A grammar may not let a call be sent again unchanged.
    if retry and (retry.was_native or retry.refusal.asks_once or retry.refusal.cause in _NEVER_HELD):
        return
    _refuses_schemas.update(turn.chat.memory.get("refuses_schemas", ()))
    if (
        request.model_name in _refuses_schemas
        or request.has_output_format
        or (wanted == "local" and not request.is_local)
    ):
        return
    attempt = retry.refusal.call if retry and retry.refusal.cause in (Cause.NO_ARGUMENTS, Cause.BAD_ARGUMENT) else None
    held = output_schema.for_attempt(attempt, turn.tools) if attempt else None
    request.hold_to(held or output_schema.for_any(turn.tools.accepted))
    turn.step.held_model = request.model_name


@hook(lambda settings: settings.constrain_output != "never")
def drop_rejected_schema(turn: Turn, call: ModelCall) -> None:
    """No status tells a rejected schema from other trouble, so only a success without it does."""
    if not call.is_main or call.was_interrupted or turn.step.stop_notice:
        return
    result, monologue = call.text_result, turn.monologue
    failed = call.broke or (result is not None and not (result.text + result.reasoning).strip())
    before, monologue.schema_failure = monologue.schema_failure, None
    if failed and turn.step.held_model:
        monologue.schema_failure = turn.step.held_model, call.error_status not in _PASSING_TROUBLE
        turn.page.close_step_unused("")
        turn.page.tell(Line("Asking again, without an output schema", "The request with one failed."))
        monologue.unusable_iteration += 1
        call.retry()
    elif not failed and before and before[1]:
        _refuses_schemas.add(before[0])
        # Our modules are dropped whenever a plugin changes.
        turn.chat.memory.setdefault("refuses_schemas", set()).add(before[0])
