from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repair


class MaskReply(Extension):
    def execute(self, content_data: dict[str, Any], **kwargs: Any) -> None:
        repair.mask_in_history(self.agent, content_data)
