from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.host import questions
from usr.plugins.misformat_guard.helpers.host.route import text_of


class Answer(ApiHandler):
    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        return questions.answer(text_of(input, "context"), text_of(input, "id"), text_of(input, "answer"))
