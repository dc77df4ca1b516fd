from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repeats


class LetPollsThrough(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        repeats.let_polls_through(self.agent, data)
