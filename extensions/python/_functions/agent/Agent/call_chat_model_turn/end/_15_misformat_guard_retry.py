from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import retry
from usr.plugins.misformat_guard.helpers.host.model_call import ModelCall


class DropRejectedSchema(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        retry.drop_rejected_schema(self.agent, ModelCall(data))
