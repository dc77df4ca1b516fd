"""Shape the request that follows a refusal: its note, and the schema that holds the model to its attempt."""

from ...core.calls import output_schema, stock
from ...core.verdict import Cause
from ...host.chat_model import Request
from ...host.model_call import ModelCall
from ...host.page import Line
from ..boundary import hook
from ..state import PendingRetry
from ..turn import Turn

_NEVER_HELD = (Cause.BACKSLASH, Cause.AMBIGUOUS, Cause.SUSPECT)
"""A grammar would end a string at its first bare quote, and may not let a call be sent again unchanged."""
_REJECTED = (400, 404, 415, 422, 500, 501)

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
    retry = turn.monologue.retry
    if not is_main or (retry is None and turn.settings.constrain_output == "after_refusal"):
        return
    if (retry and (retry.was_native or retry.refusal.cause in _NEVER_HELD)) or request.has_output_format:
        return
    _refuses_schemas.update(turn.chat.memory.get("refuses_schemas", ()))
    if request.model_name not in _refuses_schemas:
        request.hold_to(output_schema.envelope(_attempted(turn, retry), turn.tools, with_thoughts=retry is None))
        turn.step.held_model = request.model_name


def _attempted(turn: Turn, retry: PendingRetry | None) -> list[str]:
    """A model that is free to answer mostly does, and so gives up its task."""
    tools = list(turn.tools)
    if retry is None:
        return tools
    cause = retry.refusal.cause
    if retry.tool in tools:
        # A call in doubt may have been only quoted, and the model must stay free to say so.
        other = {Cause.SEVERAL: stock.PARALLEL, Cause.INTENT: stock.RESPONSE}.get(cause)
        return [tool for tool in tools if tool in (retry.tool, other)]
    # With no tool in sight, forcing a call would make the model pick one that it never meant.
    return tools


@hook(lambda settings: settings.constrain_output != "never")
def drop_rejected_schema(turn: Turn, call: ModelCall) -> None:
    if turn.step.held_model and call.is_main and call.error_status in _REJECTED:
        _refuses_schemas.add(turn.step.held_model)
        # Our modules are dropped whenever a plugin changes.
        turn.chat.memory.setdefault("refuses_schemas", set()).add(turn.step.held_model)
        turn.page.close_step_unused("")
        turn.page.tell(Line("Asking again, without an output schema", "The provider does not take one."))
        turn.monologue.unusable_iteration += 1
        call.retry()
