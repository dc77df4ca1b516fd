"""Requests to the chat model beyond the plain one: more messages, a schema, a call outside history."""

from typing import Any

from langchain_core.messages import AIMessage, HumanMessage


def extended(messages: list[Any], reply: str = "", note: str = "") -> list[Any]:
    """With a reply of the model's, then a note to it. Some chat templates need the roles to alternate."""
    messages = [*messages, AIMessage(reply)] if reply else list(messages)
    if note and messages and isinstance(messages[-1], HumanMessage):
        content = messages.pop().content
        parts = f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
        return [*messages, HumanMessage(parts)]
    return [*messages, HumanMessage(note)] if note else messages


def takes_prefill(model_name: str) -> bool:
    """From LiteLLM's table: its look-up function may ask the provider."""
    from litellm import model_cost

    names = (model_name, model_name.partition("/")[2])
    return any(model_cost.get(name, {}).get("supports_assistant_prefill") for name in names)


class Request:
    """The host's `chat_model_call_before`. Its model object is new for each call."""

    def __init__(self, call_data: dict[str, Any]) -> None:
        self._data = call_data

    @property
    def model_name(self) -> str:
        return str(self._data["model"].model_name)

    @property
    def has_output_format(self) -> bool:
        from helpers.settings import get_settings

        given = {**get_settings().get("litellm_global_kwargs", {}), **self._data["model"].kwargs}
        return any(
            key in given or key in (given.get("extra_body") or ()) for key in ("response_format", "text", "format")
        )

    def hold_to(self, schema: dict[str, Any]) -> None:
        model, wrapped = self._data["model"], {"name": "tool_call", "schema": schema}
        model.kwargs = {**model.kwargs, "response_format": {"type": "json_schema", "json_schema": wrapped}}
