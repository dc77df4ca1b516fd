"""Numbered to run before the host masks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.messages import NewMessage

    class AtMessage(Extension):
        def execute(self, content_data: dict[str, Any], **kwargs: Any) -> None:
            pipeline.run_sync(moments.MESSAGE, self.agent, NewMessage(content_data))
