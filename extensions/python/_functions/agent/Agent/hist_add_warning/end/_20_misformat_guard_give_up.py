from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import breaker


class GiveUp(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        breaker.count_unusable(self.agent, data)
