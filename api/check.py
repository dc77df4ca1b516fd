from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers import diagnostics


class Check(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return diagnostics.test_parser(input.get("text") if isinstance(input, dict) else None)
