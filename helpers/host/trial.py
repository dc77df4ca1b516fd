"""Requests to a preset outside any chat. They pass none of the loop's hooks, and lead to no tool."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from ..core.replies import stream_end
from ..core.replies.reply import Reply
from ..core.verdict import Call
from . import chat_model, internals, presets
from .chat_model import Request
from .model_call import LIMIT_OR_FILTER, ModelCall, estimate_tokens, reply_of
from .whole_stream import WholeStream

MAX_CHARACTERS = 8000


@dataclass(frozen=True)
class Outcome:
    reply: Reply
    native_calls: tuple[Call, ...] = ()
    prompt_tokens: int = 0
    """The tokens of the prompt, as the server has counted them."""
    error: str = ""
    status: Any = None
    is_too_long: bool = False


class _TooLong(Exception):
    pass


async def opening(agent: Any, task: str) -> list[Any]:
    """Returns the messages of a new chat's first request for the task.

    The host's extras are left out, since recalling memories would cost requests of its own.
    """
    system, messages = await internals.first_request(agent, task)
    return [SystemMessage(system), *messages]


def alone(text: str, prefill: str = "") -> list[Any]:
    """Returns the messages of a request that holds only the text, with no system prompt."""
    return chat_model.extended([HumanMessage(text)], prefill)


def tokens_in(messages: list[Any]) -> int:
    return sum(estimate_tokens(str(each.content)) for each in messages)


async def ask(preset: str, messages: list[Any], agent: Any = None, schema: dict[str, Any] | None = None) -> Outcome:
    """Sends one request to the preset's model, and returns what came of it.

    Given an agent, it offers that agent's tools to a Responses provider, as a chat does.
    """
    request, whole, seen = Request({"model": presets.model_of(preset)}), WholeStream(), {"text": "", "reasoning": ""}
    if schema:
        request.hold_to(schema)
    if isinstance(messages[-1], AIMessage):
        request.mark_as_prefill()

    def listener(channel: str) -> Callable[[str, str], Coroutine[Any, Any, None]]:
        async def listen(chunk: str, full: str) -> None:
            seen[channel], whole.has_begun = full, True
            if sum(map(len, seen.values())) > MAX_CHARACTERS:
                raise _TooLong

        return listen

    whole.attach(request)
    try:
        result = await internals.ask_outside_chat(
            request.model,
            agent,
            messages=messages,
            response_callback=listener("text"),
            reasoning_callback=listener("reasoning"),
        )
    except _TooLong:
        return Outcome(Reply(seen["text"], seen["reasoning"]), is_too_long=True)
    except Exception as error:  # A provider can fail in any way.
        if internals.is_cut_error(error):
            return Outcome(reply_of(stream_end.left_open(seen["text"]), seen["reasoning"], LIMIT_OR_FILTER))
        failed = ModelCall({"exception": error})
        return Outcome(Reply(""), error=failed.error, status=failed.error_status)
    call = ModelCall({"result": result, "exception": None})
    native, text = call.native_result, call.text_result
    return Outcome(
        reply_of(
            str(result.response), str(result.reasoning), whole.report.finish_reason, text.finish_reason if text else ""
        ),
        tuple(each.call for each in native.calls) if native else (),
        call.reported_prompt_tokens or whole.report.prompt_tokens,
    )
