"""Numbered to run after the host masks secrets, at _10."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repeats


class NoteResult(Extension):
    def execute(self, response: Any, **kwargs: Any) -> None:
        repeats.note_result(self.agent, response)
