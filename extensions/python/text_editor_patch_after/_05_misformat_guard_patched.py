"""Numbered to run before every other plugin's hook, so that those see the file as it will stay."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline

    class AtPatched(Extension):
        async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.PATCHED, self.agent, data)
