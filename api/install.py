import asyncio
from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import lifecycle


class Install(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        await asyncio.to_thread(lifecycle.install)
        return {"ok": True}
