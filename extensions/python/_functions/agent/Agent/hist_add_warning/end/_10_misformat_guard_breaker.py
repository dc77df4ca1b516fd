"""Numbered to run before the host's breaker, _90."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import breaker


class ResetBreaker(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        breaker.reset(self.agent, data)
