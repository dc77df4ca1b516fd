from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import guidance
from usr.plugins.misformat_guard.helpers.host.history import NewMessage


class ClarifyWarning(Extension):
    def execute(self, content_data: dict[str, Any], **kwargs: Any) -> None:
        guidance.clarify_warning(self.agent, NewMessage(content_data))
