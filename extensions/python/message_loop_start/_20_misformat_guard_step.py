from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline

    class AtStep(Extension):
        async def execute(self, **kwargs: Any) -> None:
            await pipeline.run(moments.STEP, self.agent)
