from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import budget
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class CountTokens(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        budget.count_tokens(self.agent, ModelCall(data))
