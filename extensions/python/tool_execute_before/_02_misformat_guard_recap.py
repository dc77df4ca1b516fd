"""Numbered to run before the host unmasks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import recap
from usr.plugins.misformat_guard.helpers.host.tool_call import ToolCall


class NoteStep(Extension):
    def execute(self, tool_name: str, tool_args: dict[str, Any], **kwargs: Any) -> None:
        recap.note_step(self.agent, ToolCall(self.agent, tool_name, tool_args))
