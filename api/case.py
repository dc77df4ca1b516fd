import asyncio
from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import statistics
from usr.plugins.misformat_guard.helpers.host.route import text_of


class CaseFile(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return await asyncio.to_thread(statistics.case_file, text_of(input, "id"))
