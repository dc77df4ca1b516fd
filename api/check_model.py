from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import model_check
from usr.plugins.misformat_guard.helpers.host.route import text_of


class CheckModel(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return await model_check.check_model(
            *(text_of(input, key) for key in ("action", "preset", "project", "profile"))
        )
