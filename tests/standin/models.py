import asyncio
import json
import os
import urllib.error
import urllib.request

from helpers.llm_result import LLMResult

LATE = bool(os.environ["TEST_LATE_HOST"])


def post(model, messages, stream, **fields):
    body = json.dumps({"model": model, "messages": messages, "stream": stream, **fields}).encode()
    try:
        return urllib.request.urlopen(os.environ["TEST_PROVIDER"] + "/v1/chat/completions", body).read().decode()
    except urllib.error.HTTPError as error:
        error.status_code = error.code
        raise


async def ask(model, messages):
    return json.loads(await asyncio.to_thread(post, model, messages, False))["choices"][0]["message"]["content"]


async def stream_turn(messages, on_reply, on_reasoning, fields):
    result, accepted = LLMResult(), None
    for event in (await asyncio.to_thread(post, "chat", messages, True, **fields)).split("\n\n")[:-2]:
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
