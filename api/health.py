from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import health_report


class Health(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return health_report.health_report()
