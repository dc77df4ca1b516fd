import json
from typing import Any

from helpers.tool import Response, Tool
from usr.plugins.misformat_guard.helpers.admin import loop_check


class DegeneracyCheck(Tool):
    async def execute(self, **kwargs: Any) -> Any:
        found = loop_check.degeneracy_check(self.args.get("text"), self.args.get("kind"))
        return Response(message=json.dumps(found), break_loop=False)
