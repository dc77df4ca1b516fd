"""Put into words for the model why its reply was refused, and what to send instead."""

from dataclasses import dataclass, replace

from ...core.verdict import Cause, Fault, Refusal, dump_json
from ...core.work import stock
from ...core.work.action import Action
from ...host.chat_model import Request
from ..turn import Turn

_MAX_SHOWN = 400
_LOSSES = (Fault.DROPS_UNSEEN, Fault.DROPS_MOST, Fault.REPLACES_UNREAD)
_NOT_TO_BE_SENT_AGAIN = (Fault.EMPTY_OLD_TEXT, Fault.OPEN_VALUE)
_NO_CALL_WAS_READ = (Cause.UNFINISHED, Cause.UNREADABLE, Cause.CUT_OFF, Cause.UNKNOWN_TOOL)
"""The prompts for the faults with these causes say themselves what became of the reply."""
_NOT_OF_FORM = (Cause.CUT_OFF, Cause.FILTERED, Cause.DEGENERATE, Cause.TOO_LARGE)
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
    if refusal.detail:
        return turn.chat.masked(_for_faults(turn, refusal, by_function))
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


def _for_faults(turn: Turn, refusal: Refusal, by_function: bool) -> str:
    """Names every fault in one message, which ends in how the model can insist if it may."""
    prompt, details = turn.agent.prompt, [each.detail for each in refusal.all if each.detail]
    form = "function" if by_function else "JSON"
    texts = [prompt(f"fault.{each.fault}", form=form, **each.labelled(turn.label)) for each in details]
    # An example that mends one fault would be copied with all the others in it. One that only reads can do no harm.
    examples = [
        each.example for each in details if each.example and (len(details) == 1 or Action(each.example).only_reads)
    ]
    for example in examples[:1]:
        if by_function:
            texts.append(prompt("right_arguments", tool=example.name, arguments=dump_json(example.args)))
        else:
            texts.append(prompt("right_call", call=example.to_json()))
    if any(each.fault in _LOSSES for each in details):
        texts.append(prompt("send_again_to_lose"))
    elif refusal.asks_once and refusal.fault not in _NOT_TO_BE_SENT_AGAIN:
        texts.append(prompt("send_again"))
    text = "\n".join(dict.fromkeys(texts))
    return text if refusal.cause in _NO_CALL_WAS_READ else f"{prompt('nothing_ran')} {text}"
