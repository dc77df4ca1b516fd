"""Put into words for the model why its reply was refused, and what to send instead."""

from dataclasses import replace

from ...core.calls import stock
from ...core.verdict import Cause, Refusal, dump_json
from ..turn import Turn

_MAX_SHOWN = 400


def for_refusal(turn: Turn, refusal: Refusal, is_native: bool = False, raw: str = "") -> str:
    prompt = turn.agent.prompt
    if detail := refusal.detail:
        text = prompt(f"fault.{detail.fault}", **detail.labelled(turn.label))
        if example := detail.example:
            text += f" {prompt('right_call', call=dump_json(example.args) if is_native else example.to_json())}"
        if not detail.is_sure:
            text += f" {prompt('send_again')}"
        return turn.chat.masked(text)
    if is_native:
        return prompt("native_arguments", reason=refusal.cause.phrase)
    text = prompt(f"cause.{refusal.cause}", length=len(raw))
    if refusal.cause == Cause.SEVERAL:
        if refusal.call and len(first := replace(refusal.call, notes={}).to_json()) <= _MAX_SHOWN:
            text += f" {turn.chat.masked(prompt('first_call', call=first))}"
        if stock.PARALLEL in turn.tools:
            text += f" {prompt('parallel')}"
    if refusal.cause in (Cause.BACKSLASH, Cause.AMBIGUOUS) and turn.settings.dialects_enabled:
        text += f" {prompt('tagged_form')}"
    return text
