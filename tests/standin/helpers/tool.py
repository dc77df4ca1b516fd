from dataclasses import dataclass


@dataclass
class Response:
    message: str
    break_loop: bool
    additional: dict | None = None


class Tool:
    def __init__(self, agent, name, args):
        self.agent, self.name, self.args = agent, name, args

    async def execute(self, **kwargs):
        if self.name == "response":
            return Response(self.args.get("text") or self.args["message"], break_loop=True)
        if self.name == "call_subordinate":
            return Response(await self.agent.delegate(self.args["message"]), break_loop=False)
        return Response(f"Tool {self.name} not found.", break_loop=False)

    async def after_execution(self, response):
        if not response.break_loop:
            self.agent.hist_add_tool_result(self.name, response.message)
