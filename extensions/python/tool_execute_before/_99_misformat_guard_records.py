from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import records


class NoteStart(Extension):
    def execute(self, **kwargs: Any) -> None:
        records.note_start(self.agent)
