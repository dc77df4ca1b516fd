"""Numbered to run before the host unmasks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.tool_call import ToolCall

    class AtTool(Extension):
        async def execute(self, tool_name: str, tool_args: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.TOOL, self.agent, ToolCall(self.agent, tool_name, tool_args))
