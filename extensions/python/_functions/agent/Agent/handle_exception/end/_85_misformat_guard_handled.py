from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.tool_call import Failure

    # After the host's retry of errors (_80), and before it ends the turn (_90).
    class AtHandled(Extension):
        async def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.HANDLED, self.agent, Failure(data))
