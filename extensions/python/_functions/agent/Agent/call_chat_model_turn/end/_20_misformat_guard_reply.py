from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall

    class AtReply(Extension):
        async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.REPLY, self.agent, ModelCall(data))
