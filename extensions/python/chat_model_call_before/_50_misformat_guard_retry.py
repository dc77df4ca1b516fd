from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import retry
from usr.plugins.misformat_guard.helpers.host.chat_model import Request


class HoldToSchema(Extension):
    def execute(self, call_data: dict[str, Any], **kwargs: Any) -> None:
        retry.hold_to_schema(self.agent, Request(call_data))
