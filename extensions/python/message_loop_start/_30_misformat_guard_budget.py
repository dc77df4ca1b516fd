from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import budget


class LookAhead(Extension):
    def execute(self, **kwargs: Any) -> None:
        budget.look_ahead(self.agent)
