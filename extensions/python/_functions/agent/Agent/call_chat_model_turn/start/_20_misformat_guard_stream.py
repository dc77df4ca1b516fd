from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import stream
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class WrapStream(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        stream.wrap(self.agent, ModelCall(data))
