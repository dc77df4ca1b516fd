from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.admin.hook_loading import if_host_fits

with if_host_fits():
    from usr.plugins.misformat_guard.helpers.guards.faults import contained
    from usr.plugins.misformat_guard.helpers.host import run

    class AtSender(Extension):
        def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
            with contained("sender"):
                run.note_sender(data)
