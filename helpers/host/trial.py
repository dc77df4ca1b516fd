"""Requests to a preset outside any chat. They pass none of the loop's hooks, and lead to no tool."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage

from ..core.reviewer import Reply
from ..core.verdict import Call
from . import chat_model, presets
from .chat_model import Request
from .model_call import CUT_REASONS, ModelCall, estimate_tokens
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


def start(work: Callable[[], Coroutine[Any, Any, None]]) -> Callable[[], None]:
    """Starts the work in the background, and returns a function that cancels it.

    It runs on the chats' own event loop, to which LiteLLM's clients are bound.
    """
    from helpers.defer import DeferredTask

    cancel: Callable[[], None] = DeferredTask(thread_name="AgentContext").start_task(work).kill
    return cancel


async def opening(agent: Any, task: str) -> list[Any]:
    """Returns the messages of a new chat's first request for the task.

    The host's extras are left out, since recalling memories would cost requests of its own.
    """
    from helpers import history

    system = agent.loop_data.system = agent.loop_data.system or await agent.get_system_prompt(agent.loop_data)
    message = history.Message(False, content={"user_message": task})
    return [SystemMessage("\n\n".join(system)), *history.output_langchain(agent.history.output() + message.output())]


def alone(text: str, prefill: str = "") -> list[Any]:
    """Returns the messages of a request that holds only the text, with no system prompt."""
    return chat_model.extended([HumanMessage(text)], prefill)


def tokens_in(messages: list[Any]) -> int:
    return sum(estimate_tokens(str(each.content)) for each in messages)


async def ask(preset: str, messages: list[Any], agent: Any = None, schema: dict[str, Any] | None = None) -> Outcome:
    """Sends one request to the preset's model, and returns what came of it.

    Given an agent, it offers that agent's tools to a Responses provider, as a chat does.
    """
    from helpers.responses_tools import build_responses_function_tools

    request, whole, seen = Request({"model": presets.model_of(preset)}), WholeStream(), {"text": "", "reasoning": ""}
    tools = None
    if agent:
        tools, agent.data[agent.DATA_NAME_RESPONSES_TOOL_NAME_MAP] = build_responses_function_tools(agent)
    if schema:
        request.hold_to(schema)

    def listener(channel: str) -> Callable[[str, str], Coroutine[Any, Any, None]]:
        async def listen(chunk: str, full: str) -> None:
            seen[channel], whole.has_begun = full, True
            if sum(map(len, seen.values())) > MAX_CHARACTERS:
                raise _TooLong

        return listen

    whole.attach(request)
    try:
        result = await request.model.unified_turn(
            messages=messages,
            response_callback=listener("text"),
            reasoning_callback=listener("reasoning"),
            explicit_caching=True,
            a0_responses_function_tools=tools,
            a0_retry_attempts=0,
            responses_state="local",
        )
    except _TooLong:
        return Outcome(Reply(seen["text"], seen["reasoning"]), is_too_long=True)
    except Exception as error:  # A provider can fail in any way.
        failed = ModelCall({"exception": error})
        return Outcome(Reply(""), error=failed.error, status=failed.error_status)
    call = ModelCall({"result": result, "exception": None})
    native, text = call.native_result, call.text_result
    is_cut_off = whole.finish_reason in CUT_REASONS or bool(text and text.is_cut_off)
    return Outcome(
        Reply(str(result.response), str(result.reasoning), is_cut_off),
        tuple(each.call for each in native.calls) if native else (),
        call.reported_prompt_tokens or whole.prompt_tokens,
    )
