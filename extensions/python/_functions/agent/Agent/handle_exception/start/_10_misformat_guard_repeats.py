from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import repeated_calls
from usr.plugins.misformat_guard.helpers.host.tool_call import Failure


class NoteException(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        repeated_calls.note_exception(self.agent, Failure(data))
