from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import guidance


class QuoteRules(Extension):
    def execute(self, system_prompt: list[str], **kwargs: Any) -> None:
        guidance.add_quote_rules(self.agent, system_prompt)
