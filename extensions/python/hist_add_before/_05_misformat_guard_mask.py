from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import masking
from usr.plugins.misformat_guard.helpers.host.history import NewMessage


class MaskReply(Extension):
    def execute(self, content_data: dict[str, Any], **kwargs: Any) -> None:
        masking.mask_reply(self.agent, NewMessage(content_data))
