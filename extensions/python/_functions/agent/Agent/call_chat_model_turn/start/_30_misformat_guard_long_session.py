from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import long_session
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class LongSession(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        long_session.count_round(self.agent, ModelCall(data))
