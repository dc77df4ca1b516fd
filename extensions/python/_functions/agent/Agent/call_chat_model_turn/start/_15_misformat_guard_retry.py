from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import retry
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class AddNote(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        retry.add_note(self.agent, ModelCall(data))
