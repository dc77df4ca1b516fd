from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import reply_check
from usr.plugins.misformat_guard.helpers.host.route import text_of


class Check(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        text = input.get("text") if isinstance(input, dict) else None
        return reply_check.in_scope(text, text_of(input, "project"), text_of(input, "profile"))
