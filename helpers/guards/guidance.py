"""Tell the model how to quote, and why its reply was refused."""

from typing import Any

from ..boundary import hook
from ..core.judge import judge
from ..core.verdict import Cause, Refusal
from ..host.turn import Turn
from ..settings import read_prompt


@hook(lambda settings: settings.quote_rules_enabled)
def add_quote_rules(turn: Turn, system_prompt: list[str]) -> None:
    system_prompt.append(read_prompt(turn.settings.quote_rules_path))


@hook(lambda settings: settings.clarify_misformat_warning)
def clarify_warning(turn: Turn, content_data: dict[str, Any]) -> None:
    content = content_data["content"]
    if (
        isinstance(content, dict)
        and "system_warning" in content
        and content["system_warning"] == turn.misformat_warning
    ):
        advice = turn.prompt(f"cause.{turn.step.cause or _cause_of_hosts_warning(turn)}")
        content_data["content"] = {**content, "system_warning": f"{turn.misformat_warning.strip()} {advice}"}


def _cause_of_hosts_warning(turn: Turn) -> Cause:
    verdict = judge(turn.last_response, turn.tools)
    return verdict.cause if isinstance(verdict, Refusal) else Cause.UNREADABLE
