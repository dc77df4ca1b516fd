"""Numbered to run before the host's breaker, at _90."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline
    from usr.plugins.misformat_guard.helpers.host.messages import AddedWarning

    class AtWarning(Extension):
        def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            pipeline.run_sync(moments.WARNING, self.agent, AddedWarning(data))
