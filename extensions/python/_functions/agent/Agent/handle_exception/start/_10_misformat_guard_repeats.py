from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repeats


class NoteException(Extension):
    def execute(self, data: dict[str, Any], **kwargs: Any) -> None:
        repeats.note_exception(self.agent, data)
