"""The payloads of a model call: its callbacks, its result and its stored copy."""

import inspect
from typing import Any

from helpers.llm_result import LLMResult

_CALL_PARAMETERS = ("self", "messages", "response_callback", "reasoning_callback")
_CUT_REASONS = ("length", "max_tokens", "max_output_tokens")
_SPLITTER_DEPTH = 8


def argument(data: dict[str, Any], name: str, position: int) -> Any:
    """An argument of the hooked function, however it was passed. The agent is at position 0."""
    args = data["args"]
    return args[position] if len(args) > position else data["kwargs"].get(name)


def set_argument(data: dict[str, Any], name: str, position: int, value: Any) -> None:
    args = data["args"]
    if len(args) > position:
        data["args"] = (*args[:position], value, *args[position + 1 :])
    else:
        data["kwargs"][name] = value


def callback(data: dict[str, Any], name: str) -> Any:
    return argument(data, name, _CALL_PARAMETERS.index(name))


def set_callback(data: dict[str, Any], name: str, value: Any) -> None:
    set_argument(data, name, _CALL_PARAMETERS.index(name), value)


def is_main_call(data: dict[str, Any]) -> bool:
    """Other plugins may use the same function for questions of their own; only the loop streams."""
    return callback(data, "response_callback") is not None


def text_result(data: dict[str, Any]) -> Any:
    """The call's result, unless it failed or is the provider's own function call or built-in tool."""
    result = data["result"]
    if data["exception"] is not None or result.function_calls or (result.builtin_items and not result.response):
        return None
    return result


def result_of(text: str) -> Any:
    return LLMResult.from_chat(response=text)


def is_cut_off(result: Any) -> bool:
    """Only hosts after v2.6 pass on the provider's word for this."""
    reported = getattr(result, "truncated", False) or getattr(result, "finish_reason", "") in _CUT_REASONS
    return bool(reported or result.raw.get("status") == "incomplete")


def rewrite(result: Any, text: str, masked: str) -> None:
    """History can be replayed from the output items, which the host stores without masking them."""
    kept = [item for item in result.output_items if item.type != "message"]
    result.response, result.output_items = text, kept + result_of(masked).output_items


def rewrite_stored(metadata: dict[str, Any], text: str) -> None:
    if stored := metadata.get("responses"):
        kept = [item for item in stored.get("output_items", ()) if item.get("type") != "message"]
        stored["output_items"] = kept + [item.to_dict() for item in result_of(text).output_items]


class Splitter:
    """The host's object that moves think blocks from the reply to the reasoning.

    It takes any chunk that starts with <think> for one, even in the middle of an argument, and so
    deletes text. No hook is given the object; it is a local of the function that calls our callback.
    """

    def __init__(self) -> None:
        self._host: Any = None

    def attach(self) -> None:
        frame = None if self._host else inspect.currentframe()
        for _ in range(_SPLITTER_DEPTH):
            if (frame := frame and frame.f_back) is None:
                return
            if frame.f_code.co_name == "unified_turn" and hasattr(frame.f_locals.get("result"), "thinking_pairs"):
                self._host = frame.f_locals["result"]
                return

    def stop_splitting(self) -> None:
        if self._host:
            self._host.thinking_pairs = []

    @property
    def reasoning_is_think_block(self) -> bool:
        return bool(self._host) and not self._host.native_reasoning
