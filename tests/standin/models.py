import asyncio
import json
import os
import urllib.request

from helpers.llm_result import LLMResult

LATE = bool(os.environ["TEST_LATE_HOST"])


def post(model, messages, stream):
    body = json.dumps({"model": model, "messages": messages, "stream": stream}).encode()
    return urllib.request.urlopen(os.environ["TEST_PROVIDER"] + "/v1/chat/completions", body).read().decode()


async def ask(model, messages):
    return json.loads(await asyncio.to_thread(post, model, messages, False))["choices"][0]["message"]["content"]


async def stream_turn(messages, on_reply, on_reasoning):
    result, accepted = LLMResult(), None
    for event in (await asyncio.to_thread(post, "chat", messages, True)).split("\n\n")[:-2]:
        choice = json.loads(event.removeprefix("data: "))["choices"][0]
        if chunk := choice["delta"].get("reasoning_content"):
            result.reasoning += chunk
            await on_reasoning(chunk, result.reasoning)
        if chunk := choice["delta"].get("content"):
            result.response += chunk
            stop = await on_reply(chunk, result.response)
            accepted = accepted or stop
        if accepted and not LATE:
            break
        if LATE:
            result.truncated = choice["finish_reason"] == "length"
    result.response = accepted or result.response
    return result
