from typing import Any

from helpers.tool import Response, Tool
from usr.plugins.misformat_guard.helpers import diagnostics


class MisformatDiagnose(Tool):
    async def execute(self, **kwargs: Any) -> Any:
        return Response(message=await diagnostics.diagnose(self.agent, self.args), break_loop=False)
