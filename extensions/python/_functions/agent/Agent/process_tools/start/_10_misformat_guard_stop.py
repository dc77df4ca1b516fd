from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import stop
from usr.plugins.misformat_guard.helpers.host.tool_call import Dispatch


class Stop(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        stop.instead_of_tools(self.agent, Dispatch(data))
