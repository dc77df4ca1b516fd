import json
import os
from types import SimpleNamespace

import litellm
import models
from helpers.llm_result import LLMResult, ResponseFunctionCall, ResponseItem

LLMResult.truncated = False


class LiteLLMChatWrapper(models.LiteLLMChatWrapper):
    def __init__(self):
        self.kwargs = {"api_base": os.environ["TEST_PROVIDER"]}
        if os.environ["TEST_API_MODE"] == "responses":
            self.kwargs["a0_api_mode"] = "responses"

    async def unified_turn(self, messages, on_reply, on_reasoning):
        transport = SimpleNamespace(policy=SimpleNamespace(using_responses="a0_api_mode" in self.kwargs))
        result, accepted = LLMResult(), None
        if transport.policy.using_responses:
            return await self.responses_turn(messages, result, on_reply)
        async for choice in self.choices(messages):
            if choice["finish_reason"] == "content_filter":
                raise litellm.ContentPolicyViolationError("Model provider refused the response")
            stop = await self.take(choice, result, on_reply, on_reasoning)
            accepted, result.truncated = accepted or stop, choice["finish_reason"] == "length"
        result.response = accepted or result.response
        return result

    async def responses_turn(self, messages, result, on_reply):
        """Streams each function call as an envelope, and never stops early."""
        result.mode = "responses"
        async for event in models.events(messages, {"route": "responses"}):
            chunk = event["delta"] if event["type"] == "response.output_text.delta" else ""
            if event["type"] == "response.output_item.done":
                result.output_items.append(ResponseItem("function_call", event["item"]))
                call = ResponseFunctionCall.from_item(result.output_items[-1])
                chunk = json.dumps({"tool_name": call.name, "tool_args": call.arguments})
            elif event["type"] == "response.incomplete":
                raise RuntimeError("Responses generation incomplete; tool calls were not executed")
            elif event["type"] == "response.completed":
                result.response_id = event["response"]["id"]
            if chunk:
                result.response += chunk
                await on_reply(chunk, result.response)
        result.response = result.function_calls_text() or result.response
        return result
