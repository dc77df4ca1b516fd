from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import chat_audit
from usr.plugins.misformat_guard.helpers.host.route import text_of


class Audit(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return chat_audit.audit(text_of(input, "action"))
