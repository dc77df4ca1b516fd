"""Numbered to run after every other plugin's hook, so that those see the patch as the model sent it."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline

    class AtPatch(Extension):
        async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.PATCH, self.agent, data)
