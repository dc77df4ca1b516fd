"""Numbered to run before the host's breaker, _90."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import breaker
from usr.plugins.misformat_guard.helpers.host.history import AddedWarning


class CountUnusable(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        breaker.count_unusable(self.agent, AddedWarning(data))
