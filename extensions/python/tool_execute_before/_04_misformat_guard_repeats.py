"""Numbered to run before the host unmasks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repeats


class NoteCall(Extension):
    def execute(self, tool_name: str, tool_args: dict[str, Any], **kwargs: Any) -> None:
        repeats.note_call(self.agent, tool_name, tool_args)
