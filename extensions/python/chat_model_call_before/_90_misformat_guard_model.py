"""Numbered to see what other plugins have added to the request."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.chat_model import Request

    class AtModel(Extension):
        async def execute(self, call_data: dict[str, Any], **kwargs: Any) -> None:
            await pipeline.run(moments.MODEL, self.agent, Request(call_data))
