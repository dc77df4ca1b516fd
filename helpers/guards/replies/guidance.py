"""Tell the model how to quote, and why its reply was refused."""

from dataclasses import replace

from ...core.calls import stock
from ...core.judge import judge
from ...core.verdict import Cause, Refusal, dump_json
from ...host.history import NewMessage
from ...settings import read_prompt
from ..boundary import hook
from ..turn import Turn

_MAX_SHOWN = 400


@hook(lambda settings: settings.quote_rules_enabled)
def add_quote_rules(turn: Turn, system_prompt: list[str]) -> None:
    system_prompt.append(read_prompt(turn.settings.quote_rules_path))


@hook(lambda settings: settings.clarify_misformat_warning)
def clarify_warning(turn: Turn, message: NewMessage) -> None:
    if message.warning is not None and message.warning == turn.history.misformat_warning:
        refusal = turn.step.refusal or _behind_hosts_warning(turn)
        # The host's words are about the format of the envelope, which a native call does not have.
        lead = "" if turn.step.is_native else f"{turn.history.misformat_warning.strip()} "
        message.replace_warning(lead + advice(turn, refusal))


def note(turn: Turn, refusal: Refusal) -> str:
    """For a request that does not show the host's warning."""
    if not turn.settings.clarify_misformat_warning:
        return turn.history.misformat_warning
    return turn.agent.prompt("retry_note", advice=advice(turn, refusal))


def advice(turn: Turn, refusal: Refusal) -> str:
    if detail := refusal.detail:
        text = turn.agent.prompt(f"fault.{detail.fault}", **detail.labelled(turn.label))
        if example := detail.example:
            shown = dump_json(example.args) if turn.step.is_native else example.to_json()
            text += f" {turn.agent.prompt('right_call', call=shown)}"
        if not detail.is_sure:
            text += f" {turn.agent.prompt('send_again')}"
        return turn.chat.masked(text)
    if turn.step.is_native:
        return turn.agent.prompt("native_arguments", reason=refusal.cause.phrase)
    text = turn.agent.prompt(f"cause.{refusal.cause}")
    if refusal.cause == Cause.SEVERAL:
        if refusal.call and len(first := replace(refusal.call, notes={}).to_json()) <= _MAX_SHOWN:
            text += f" {turn.chat.masked(turn.agent.prompt('first_call', call=first))}"
        if stock.PARALLEL in turn.tools:
            text += f" {turn.agent.prompt('parallel')}"
    if refusal.cause in (Cause.BACKSLASH, Cause.AMBIGUOUS) and turn.settings.dialects_enabled:
        text += f" {turn.agent.prompt('tagged_form')}"
    return text


def _behind_hosts_warning(turn: Turn) -> Refusal:
    verdict = judge(turn.history.last_reply, turn.tools)
    return verdict if isinstance(verdict, Refusal) else Refusal(Cause.UNREADABLE)
