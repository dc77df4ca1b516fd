"""Put into words for the model why its reply was refused, and what to send instead."""

from dataclasses import dataclass, replace

from ...core.verdict import Cause, Refusal, dump_json
from ...core.work import stock
from ...host.chat_model import Request
from ..turn import Turn

_MAX_SHOWN = 400
_NOT_OF_FORM = (Cause.CUT_OFF, Cause.DEGENERATE, Cause.TOO_LARGE)
"""The advice for these holds however the model makes its calls."""


@dataclass
class CallForm:
    wants_function_calls: bool = False


def note_call_form(turn: Turn, request: Request) -> None:
    turn.for_message(CallForm).wants_function_calls = request.wants_function_calls


def wants_function_calls(turn: Turn) -> bool:
    """Tells whether the last request forbade the model to write a call as JSON. Our advice must not ask for one."""
    return turn.for_message(CallForm).wants_function_calls


def for_refusal(turn: Turn, refusal: Refusal, is_native: bool = False, raw: str = "") -> str:
    prompt, by_function = turn.agent.prompt, is_native or wants_function_calls(turn)
    if detail := refusal.detail:
        form = "function" if by_function else "JSON"
        text = prompt(f"fault.{detail.fault}", form=form, **detail.labelled(turn.label))
        if (example := detail.example) and by_function:
            text += f" {prompt('right_arguments', tool=example.name, arguments=dump_json(example.args))}"
        elif example:
            text += f" {prompt('right_call', call=example.to_json())}"
        if not detail.is_sure:
            text += f" {prompt('send_again')}"
        return turn.chat.masked(text)
    if is_native:
        return prompt("native_arguments", reason=refusal.cause.phrase)
    if by_function and refusal.cause not in _NOT_OF_FORM:
        return prompt("use_function_call", reason=refusal.cause.phrase)
    text = prompt(f"cause.{refusal.cause}", length=len(raw))
    if refusal.cause == Cause.SEVERAL:
        if refusal.call and len(first := replace(refusal.call, notes={}).to_json()) <= _MAX_SHOWN:
            text += f" {turn.chat.masked(prompt('first_call', call=first))}"
        if stock.PARALLEL in turn.tools:
            text += f" {prompt('parallel')}"
    if refusal.cause in (Cause.BACKSLASH, Cause.AMBIGUOUS) and turn.settings.dialects_enabled:
        text += f" {prompt('tagged_form')}"
    return text
