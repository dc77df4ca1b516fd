"""Tell the model why its reply was refused."""

from dataclasses import replace

from ...core.calls import stock
from ...core.judge import judge
from ...core.verdict import Cause, Fix, Refusal, dump_json
from ...host.messages import NewMessage
from ...host.tool_call import ToolResult
from ..decisions import Add, Rewrite
from ..turn import Turn

_MAX_SHOWN = 400


def clarify(turn: Turn, message: NewMessage) -> Rewrite | None:
    if message.warning is None or message.warning != turn.agent.misformat_warning:
        return None
    judged = turn.pending.retry and turn.pending.retry.asked.judged
    is_native, raw = (judged.is_native, judged.raw) if judged else (False, "")
    # The host's words are about the format of the envelope, which a native call does not have.
    lead = "" if is_native else f"{turn.agent.misformat_warning.strip()} "
    return Rewrite(lead + advice(turn, turn.last_refusal or _behind_hosts_warning(turn), is_native, raw))


def say_what_ran(turn: Turn, result: ToolResult) -> Add | None:
    left_calls_out = Fix.FIRST_OF_SEVERAL in getattr(turn.step.accepted and turn.step.accepted.verdict, "fixes", ())
    return Add(turn.agent.prompt("first_only")) if left_calls_out and not result.ends_turn else None


def note(turn: Turn, refusal: Refusal, is_native: bool, raw: str) -> str:
    """For a request that does not show the host's warning."""
    if not turn.settings.clarify_misformat_warning:
        return turn.agent.misformat_warning
    return turn.agent.prompt("retry_note", advice=advice(turn, refusal, is_native, raw))


def advice(turn: Turn, refusal: Refusal, is_native: bool, raw: str) -> str:
    if detail := refusal.detail:
        text = turn.agent.prompt(f"fault.{detail.fault}", **detail.labelled(turn.label))
        if example := detail.example:
            shown = dump_json(example.args) if is_native else example.to_json()
            text += f" {turn.agent.prompt('right_call', call=shown)}"
        if not detail.is_sure:
            text += f" {turn.agent.prompt('send_again')}"
        return turn.chat.masked(text)
    if is_native:
        return turn.agent.prompt("native_arguments", reason=refusal.cause.phrase)
    text = turn.agent.prompt(f"cause.{refusal.cause}", length=len(raw))
    if refusal.cause == Cause.SEVERAL:
        if refusal.call and len(first := replace(refusal.call, notes={}).to_json()) <= _MAX_SHOWN:
            text += f" {turn.chat.masked(turn.agent.prompt('first_call', call=first))}"
        if stock.PARALLEL in turn.tools:
            text += f" {turn.agent.prompt('parallel')}"
    if refusal.cause in (Cause.BACKSLASH, Cause.AMBIGUOUS) and turn.settings.dialects_enabled:
        text += f" {turn.agent.prompt('tagged_form')}"
    return text


def _behind_hosts_warning(turn: Turn) -> Refusal:
    verdict = judge(turn.agent.last_reply, turn.tools)
    return verdict if isinstance(verdict, Refusal) else Refusal(Cause.UNREADABLE)
