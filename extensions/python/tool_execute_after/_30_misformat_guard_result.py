"""Numbered to run after the host masks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.tool_call import ToolResult

    class AtResult(Extension):
        async def execute(self, tool_name: str, response: Any, **kwargs: Any) -> None:
            await pipeline.run(moments.RESULT, self.agent, ToolResult(self.agent, tool_name, response))
