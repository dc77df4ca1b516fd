import asyncio
import json
import os
import urllib.error
import urllib.request
from types import SimpleNamespace

from helpers.llm_result import LLMResult


def post(model, messages, stream, route="chat/completions", **fields):
    body = json.dumps({"model": model, "messages": messages, "stream": stream, **fields}).encode()
    try:
        return urllib.request.urlopen(f"{os.environ['TEST_PROVIDER']}/v1/{route}", body)
    except urllib.error.HTTPError as error:
        error.status_code = error.code
        raise


async def ask(model, messages):
    return await asyncio.to_thread(lambda: json.load(post(model, messages, False))["choices"][0]["message"]["content"])


async def events(messages, fields):
    stream, pending = await asyncio.to_thread(post, "chat", messages, True, **fields), b""
    while data := await asyncio.to_thread(stream.read1):
        *whole, pending = (pending + data).split(b"\n\n")
        for event in whole:
            if event != b"data: [DONE]":
                yield json.loads(event.removeprefix(b"data: "))


class LiteLLMChatWrapper:
    model_name = "other/chat"
    a0_model_conf = SimpleNamespace(ctx_length=0)

    def __init__(self):
        self.kwargs = {"a0_api_mode": "chat", "api_base": os.environ["TEST_PROVIDER"]}

    async def unified_turn(self, messages, on_reply, on_reasoning):
        result, reason = LLMResult(), None
        async for choice in self.choices(messages):
            if stop := await self.take(choice, result, on_reply, on_reasoning):
                result.response = stop
                return result
            reason = choice["finish_reason"]
        for report in self.kwargs.get("success_callback", ()):
            await report({}, SimpleNamespace(choices=[SimpleNamespace(finish_reason=reason)]), 0, 0)
        return result

    async def choices(self, messages):
        fields = {key: self.kwargs[key] for key in ("response_format", "stream_options") if key in self.kwargs}
        async for event in events(messages, fields):
            for choice in event["choices"]:
                yield choice

    async def take(self, choice, result, on_reply, on_reasoning):
        if chunk := choice["delta"].get("reasoning_content"):
            result.reasoning += chunk
            await on_reasoning(chunk, result.reasoning)
        if chunk := choice["delta"].get("content"):
            result.response += chunk
            return await on_reply(chunk, result.response)
        return None
