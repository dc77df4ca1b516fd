from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import statistics


class Reset(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return statistics.reset()
