from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import reply_check


class Check(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return reply_check.test_parser(input.get("text") if isinstance(input, dict) else None)
