from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.tool_call import Dispatch

    class AtDispatch(Extension):
        async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.DISPATCH, self.agent, Dispatch(data))
