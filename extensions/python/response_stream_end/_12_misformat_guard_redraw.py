from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import repair


class Redraw(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await repair.after_last_flush(self.agent)
