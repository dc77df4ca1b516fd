from typing import Any

from helpers.tool import Response, Tool
from usr.plugins.misformat_guard.helpers.admin import diagnose_tool


class MisformatDiagnose(Tool):
    async def execute(self, **kwargs: Any) -> Any:
        return Response(message=await diagnose_tool.diagnose(self.agent, self.args), break_loop=False)
