from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import repair
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class Repair(Extension):
    async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        await repair.after_model_call(self.agent, ModelCall(data))
