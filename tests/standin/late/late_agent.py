import json
import os
from pathlib import Path

import agent
from plugins._context_doctor.helpers.context_doctor import transform_response

from helpers import extension, extract_tools, files, litellm_transport, responses_tools, subagents  # noqa: F401

NO_CALL = "You sent only thoughts. Call a tool."
JSON_TOOLS = "Call these tools in JSON:"
SWAPS = "responses_prompt_replacements"


class Agent(agent.Agent):
    @extension.extensible
    async def monologue(self):
        self.result_hook = "message_loop_result"
        return await self.run_steps()

    def own_prompt(self):
        """Lists the tools, and notes that a Responses provider is not to get that list."""
        if os.environ["TEST_API_MODE"] != "responses":
            return []
        prompts = files.get_unique_filenames_in_dirs(subagents.get_paths(self, "prompts"), "agent.system.tool.*.md")
        tools = "\n\n".join([JSON_TOOLS, *(self.read_prompt(Path(each).name) for each in prompts)])
        self.loop_data.params_temporary[SWAPS] = {tools: ""}
        return [tools]

    def as_sent(self, prompt):
        for part, native in self.loop_data.params_temporary.get(SWAPS, {}).items():
            prompt = prompt.replace(part, native)
        return prompt

    async def act_on(self, result):
        await self.handle_response_stream(self.loop_data.params_temporary.get("streamed", ""))
        await extension.call("response_stream_end", self)
        await extension.call(self.result_hook, self, result_data={"llm_result": result})
        if result.function_calls:
            return await self.run_function_calls(result)
        is_call = extract_tools.extract_tool_request(doctored := transform_response(result.response, True))
        if is_call:
            result.response = doctored
        elif result.mode == "responses" and result.response:
            result.response = json.dumps({"tool_name": "response", "tool_args": {"text": result.response}})
        elif not extract_tools.is_misformatted_tool_request(result.response):
            self.hist_add_ai_response(doctored)
            self.hist_add_warning(NO_CALL)
            return None
        return await self.store_and_dispatch(result.response)

    async def run_function_calls(self, result):
        self.hist_add_ai_response(result.response)
        for call in result.function_calls:
            if final := await self.run_tool(call.name, call.arguments):
                return final
            output = {"call_id": call.call_id, "has_response_id": bool(result.response_id)}
            self.history.current.messages[-1].content |= output
        return None

    async def delegate(self, message):
        """A subordinate gets a chat of its own."""
        chat = agent.AgentContext(self.config)
        chat.output_data["parent_context_id"], subordinate = self.context.id, chat.agent0
        subordinate.data[self.DATA_NAME_SUPERIOR] = self
        return await self.hand_task_to(subordinate, message)
