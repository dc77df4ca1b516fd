from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import repeated_calls


class DeliverWarning(Extension):
    def execute(self, **kwargs: Any) -> None:
        repeated_calls.deliver_warning(self.agent)
