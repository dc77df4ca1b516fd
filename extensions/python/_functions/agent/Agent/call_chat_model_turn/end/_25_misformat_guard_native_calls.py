from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import native_calls
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class CheckNativeCalls(Extension):
    async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        await native_calls.check(self.agent, ModelCall(data))
