from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import stream
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class FinishStream(Extension):
    async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        await stream.finish(self.agent, ModelCall(data))
