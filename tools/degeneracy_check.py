import json
from typing import Any

from helpers.tool import Response, Tool
from usr.plugins.misformat_guard.helpers import diagnostics


class DegeneracyCheck(Tool):
    async def execute(self, **kwargs: Any) -> Any:
        found = diagnostics.degeneracy_check(self.args.get("text"), self.args.get("kind"))
        return Response(message=json.dumps(found), break_loop=False)
