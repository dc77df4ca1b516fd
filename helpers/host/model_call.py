"""One call to the chat model: its callbacks and its result."""

from collections.abc import Awaitable, Callable
from typing import Any

from helpers.llm_result import LLMResult, ResponseFunctionCall

from ..core.replies.reply import Reply
from ..core.verdict import Call, dump_json, encodable
from . import chat_model, internals
from .errors import CONTROL_FLOW, Retry, describe, is_content_filter
from .payload import Payload

Callback = Callable[[str, str], Awaitable[str | None]]
"""A function that gets each chunk and the text so far. If it returns text, the stream ends."""

_USAGE_KEYS = ("input_tokens", "output_tokens", "prompt_tokens", "completion_tokens")
LIMIT_OR_FILTER = "incomplete"
"""Stands for the reason where the host raises one error for both."""
_FILTERS = ("content_filter", "refusal")
_ENDED_EARLY = ("length", "max_tokens", "max_output_tokens", LIMIT_OR_FILTER, *_FILTERS)


def reply_of(text: str, reasoning: str, *reasons: str) -> Reply:
    """Returns the reply, with what the provider's reasons for ending it say."""
    is_filtered = None if LIMIT_OR_FILTER in reasons else any(each in _FILTERS for each in reasons)
    return Reply(text, reasoning, any(each in _ENDED_EARLY for each in reasons), is_filtered)


def reason_of_incomplete(details: Any) -> str:
    """Returns why a Responses provider has left a reply incomplete."""
    return "content_filter" if dict(details or {}).get("reason") == "content_filter" else "length"


def result_of(text: str, reasoning: str = "") -> Any:
    return LLMResult.from_chat(response=text, reasoning=reasoning)


def estimate_tokens(text: str) -> int:
    from helpers.tokens import approximate_tokens

    return int(approximate_tokens(encodable(text)))


class TextResult:
    def __init__(self, result: Any) -> None:
        self._result = result

    @property
    def text(self) -> str:
        return str(self._result.response)

    @property
    def reasoning(self) -> str:
        return str(self._result.reasoning)

    @property
    def finish_reason(self) -> str:
        """Returns why the provider ended the reply, as far as the host passes that on."""
        result = self._result
        if result.raw.get("status") == "incomplete":
            return reason_of_incomplete(result.raw.get("incomplete_details"))
        return "length" if getattr(result, "truncated", False) else str(getattr(result, "finish_reason", ""))

    @property
    def host_would_ask_again(self) -> bool:
        """Tells whether the host, left alone, would ask the model again if this were plain text."""
        return internals.asks_again_after_plain_text() and self._result.mode != "responses"

    def rewrite(self, text: str, masked: str) -> None:
        """Replaces the reply with `text`, and its output items with those of `masked`.

        History can be replayed from the output items, which the host stores without masking them.
        """
        kept = [item for item in self._result.output_items if item.type != "message"]
        self._result.response, self._result.output_items = text, kept + result_of(masked).output_items


class NativeCall:
    """A provider's own function call."""

    def __init__(self, item: Any) -> None:
        self._data, parsed = item.data, ResponseFunctionCall.from_item(item)
        self.call = Call(parsed.name, parsed.arguments)

    def rewrite(self, call: Call) -> None:
        # The host adds the action of `tool:action` only to a call that came as text.
        name, _, action = call.name.partition(":")
        self._data.update(name=name, arguments=dump_json({"action": action, **call.args} if action else call.args))


class NativeResult(TextResult):
    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self._is_own_text = result.response != result.function_calls_text()
        items = (item for item in result.output_items if item.type == "function_call" and item.data.get("name"))
        self.calls = [NativeCall(item) for item in items]

    def refresh_text(self) -> None:
        """Updates the reply's text after its calls have been rewritten.

        History shows the calls as text, unless the model said something beside them.
        """
        if not self._is_own_text:
            self._result.response = self._result.function_calls_text()


class ModelCall(Payload):
    parameters = ("messages", "response_callback", "reasoning_callback")

    @property
    def is_main(self) -> bool:
        """Tells whether this is the request of the agent's own loop.

        Other plugins may use the same function for questions of their own, but only the loop streams.
        """
        return self._argument("response_callback") is not None

    @property
    def callbacks(self) -> tuple[Callback, Callback | None]:
        return self._argument("response_callback"), self._argument("reasoning_callback")

    def set_callbacks(self, on_reply: Callback, on_reasoning: Callback) -> None:
        self._set_argument("response_callback", on_reply)
        self._set_argument("reasoning_callback", on_reasoning)

    def extended(self, reply: str, note: str) -> list[Any]:
        return chat_model.extended(self._argument("messages"), reply, note)

    def extend(self, reply: str, note: str) -> None:
        """Adds a reply and a note to the messages of this request alone. History does not change."""
        self._set_argument("messages", self.extended(reply, note))

    @property
    def reported_tokens(self) -> int:
        """Returns the provider's count of tokens in and out, or 0 if the host does not pass it on.

        v2.6 passes it on only for a Responses stream that is read to its end.
        """
        usage = self._data["result"].usage if self._data["exception"] is None else {}
        return int(usage.get("total_tokens") or sum(usage.get(key) or 0 for key in _USAGE_KEYS))

    @property
    def reported_prompt_tokens(self) -> int:
        usage = self._data["result"].usage if self._data["exception"] is None else {}
        return int(usage.get("prompt_tokens") or usage.get("input_tokens") or 0)

    def estimated_tokens(self, agent: Any, written: str = "") -> int:
        """Estimates the tokens of the prompt and of the text `written`.

        It uses the count of the prompt that the host has already made, if there is one.
        """
        prompt = internals.prompt_tokens(agent) or estimate_tokens(
            str([each.content for each in self._argument("messages")])
        )
        return int(prompt) + (estimate_tokens(written) if written else 0)

    @property
    def model(self) -> str:
        """Returns the name of the model that replied, or "" if the call failed."""
        return str(self._data["result"].provider_model_key) if self._data["exception"] is None else ""

    @property
    def error(self) -> str:
        return describe(self._data["exception"]) if self.broke else ""

    @property
    def error_status(self) -> Any:
        return getattr(self._data["exception"], "status_code", None)

    @property
    def text_result(self) -> TextResult | None:
        """Returns the reply as text.

        Returns None if the call failed, or gave the provider's own function call or built-in tool.
        """
        result = self._data["result"]
        if (
            self._data["exception"] is not None
            or result.function_calls
            or (result.builtin_items and not result.response)
        ):
            return None
        return TextResult(result)

    @property
    def native_result(self) -> NativeResult | None:
        result = self._data["result"]
        return NativeResult(result) if self._data["exception"] is None and result.function_calls else None

    @property
    def was_interrupted(self) -> bool:
        return isinstance(self._data["exception"], CONTROL_FLOW)

    @property
    def broke(self) -> bool:
        """Tells whether the request failed with an error. An interruption is not one."""
        return self._data["exception"] is not None and not self.was_interrupted

    @property
    def broke_at_filter(self) -> bool:
        return is_content_filter(self._data["exception"])

    @property
    def broke_at_cut(self) -> bool:
        return internals.is_cut_error(self._data["exception"])

    def answer_with(self, text: str, reasoning: str = "") -> None:
        """Makes the text stand as the model's reply. If this is done before the call, the model is not asked."""
        self._data.update(result=result_of(text, reasoning), exception=None)

    def retry(self) -> None:
        """Makes the host drop the reply and ask the model again, with nothing dispatched. Use it after the call."""
        self._data["exception"] = Retry()
