"""Numbered to run after Context Doctor's hooks."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards import moments, pipeline

    class AtStored(Extension):
        def execute(self, **kwargs: Any) -> None:
            pipeline.run_sync(moments.STORED, self.agent)
