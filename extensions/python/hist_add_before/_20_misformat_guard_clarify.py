from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import guidance


class ClarifyWarning(Extension):
    def execute(self, content_data: dict[str, Any], **kwargs: Any) -> None:
        guidance.clarify_warning(self.agent, content_data)
