from typing import Any

from usr.plugins.misformat_guard.helpers.admin import loop_check
from usr.plugins.misformat_guard.helpers.host.route import SlashCommand


def run(payload: dict[str, Any]) -> dict[str, Any]:
    return loop_check.run_command(SlashCommand(payload))
