from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import repeated_calls
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class LetPollsThrough(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        repeated_calls.let_polls_through(self.agent, ModelCall(data))
