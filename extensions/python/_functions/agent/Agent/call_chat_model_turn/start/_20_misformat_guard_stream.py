from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import stream


class WrapStream(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        stream.wrap(self.agent, data)
