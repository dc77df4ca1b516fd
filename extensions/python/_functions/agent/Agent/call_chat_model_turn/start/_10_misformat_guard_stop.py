from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import stop
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class Stop(Extension):
    async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        await stop.instead_of_model_call(self.agent, ModelCall(data))
