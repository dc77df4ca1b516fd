"""Copied into the scratch host as a get_tool hook: tools report to the provider instead of running."""

import asyncio
import json
import os
import urllib.request

from helpers.errors import RepairableException
from helpers.extension import Extension
from helpers.tool import Response, Tool


class Recorded(Tool):
    async def execute(self, **kwargs):
        body = json.dumps({"name": self.name, "args": kwargs}).encode()
        answer = await asyncio.to_thread(
            lambda: json.load(urllib.request.urlopen(os.environ["TEST_PROVIDER"] + "/tool", body))
        )
        if "error" in answer:
            raise RepairableException(answer["error"])
        return Response(message=answer["result"], break_loop=False)


class Recorder(Extension):
    def execute(self, data, **kwargs):
        if data["kwargs"]["name"] not in os.environ["TEST_REAL_TOOLS"].split():
            data["result"] = Recorded(agent=self.agent, **data["kwargs"])
