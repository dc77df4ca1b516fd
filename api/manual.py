from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import manual
from usr.plugins.misformat_guard.helpers.host.route import text_of


class Manual(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return manual.page(text_of(input, "page"))
