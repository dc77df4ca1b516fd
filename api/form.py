from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import configuration
from usr.plugins.misformat_guard.helpers.host.route import text_of


class Form(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        draft = input.get("draft") if isinstance(input, dict) else None
        return configuration.scoped_config(text_of(input, "project"), text_of(input, "profile"), draft)
