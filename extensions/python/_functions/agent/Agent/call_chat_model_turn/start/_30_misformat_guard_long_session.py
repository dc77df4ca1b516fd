from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import degeneracy


class LongSession(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        degeneracy.count_round(self.agent, data)
