"""Tell the model how to quote, and why its reply was refused."""

from ...core.judge import judge
from ...core.verdict import Cause, Refusal
from ...host.history import NewMessage
from ...settings import read_prompt
from ..boundary import hook
from ..turn import Turn


@hook(lambda settings: settings.quote_rules_enabled)
def add_quote_rules(turn: Turn, system_prompt: list[str]) -> None:
    system_prompt.append(read_prompt(turn.settings.quote_rules_path))


@hook(lambda settings: settings.clarify_misformat_warning)
def clarify_warning(turn: Turn, message: NewMessage) -> None:
    if message.warning is not None and message.warning == turn.history.misformat_warning:
        refusal = turn.step.refusal or _behind_hosts_warning(turn)
        message.replace_warning(f"{turn.history.misformat_warning.strip()} {advice(turn, refusal)}")


def advice(turn: Turn, refusal: Refusal) -> str:
    if detail := refusal.detail:
        return turn.chat.masked(turn.agent.prompt(f"fault.{detail.fault}", **detail.values))
    text = turn.agent.prompt(f"cause.{refusal.cause}")
    if refusal.cause in (Cause.BACKSLASH, Cause.AMBIGUOUS) and turn.settings.dialects_enabled:
        text += f" {turn.agent.prompt('tagged_form')}"
    return text


def _behind_hosts_warning(turn: Turn) -> Refusal:
    verdict = judge(turn.history.last_reply, turn.tools)
    return verdict if isinstance(verdict, Refusal) else Refusal(Cause.UNREADABLE)
