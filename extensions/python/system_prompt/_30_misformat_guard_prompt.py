"""Numbered to run after the host's list of tools."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.messages import SystemPrompt

    class AtPrompt(Extension):
        async def execute(self, system_prompt: list[str], **kwargs: Any) -> None:
            await pipeline.run(moments.PROMPT, self.agent, SystemPrompt(system_prompt))
