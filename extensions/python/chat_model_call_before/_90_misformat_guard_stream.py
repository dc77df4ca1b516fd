from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import stream
from usr.plugins.misformat_guard.helpers.host.chat_model import Request


class ReadToEnd(Extension):
    def execute(self, call_data: dict[str, Any], **kwargs: Any) -> None:
        stream.read_to_end(self.agent, Request(call_data))
