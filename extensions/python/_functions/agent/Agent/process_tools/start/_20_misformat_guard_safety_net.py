from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import repair
from usr.plugins.misformat_guard.helpers.host.tool_call import Dispatch


class SafetyNet(Extension):
    async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        await repair.before_tools(self.agent, Dispatch(data))
