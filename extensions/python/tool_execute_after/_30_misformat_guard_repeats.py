"""Numbered to run after the host masks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.loops import repeated_calls
from usr.plugins.misformat_guard.helpers.host.tool_call import ToolResult


class NoteResult(Extension):
    def execute(self, response: Any, **kwargs: Any) -> None:
        repeated_calls.note_result(self.agent, ToolResult(response))
