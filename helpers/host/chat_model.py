"""Requests to the chat model beyond the plain one: more messages, a schema, a call outside history."""

import ipaddress
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from langchain_core.messages import AIMessage, HumanMessage

from helpers import settings

from ..core.replies.setup import Setup
from . import internals

_LIMIT_KEYS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
_LOCAL_DOMAINS = (".local", ".localhost", ".internal", ".lan", ".home.arpa")
_CLAUDE_WITHOUT_PREFILL = re.compile(r"(?:sonnet|opus)-4[.-]6")
"""LiteLLM's table is wrong about these."""


def extended(messages: list[Any], reply: str = "", note: str = "") -> list[Any]:
    """Returns the messages followed by a reply of the model's and a note to it, either of which may be empty.

    A note that would follow a user's message is joined to it, since some chat templates need the roles to alternate.
    """
    messages = [*messages, AIMessage(reply)] if reply else list(messages)
    if note and messages and isinstance(messages[-1], HumanMessage):
        content = messages.pop().content
        parts = f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
        return [*messages, HumanMessage(parts)]
    return [*messages, HumanMessage(note)] if note else messages


@lru_cache(maxsize=1)
def _global_options(saved_at: int) -> dict[str, Any]:
    """Returns the options that the host adds to every request, cached by the time that its settings were saved.

    The host reads its secrets afresh each time that it is asked for its settings.
    """
    return dict(settings.get_settings().get("litellm_global_kwargs", {}))


def _whole(option: Any) -> int:
    return int(option) if str(option).isdigit() else 0


class Request:
    """Wraps the data of the host's `chat_model_call_before`. Its model object is new for each call."""

    def __init__(self, call_data: dict[str, Any]) -> None:
        self._data, self.model = call_data, call_data["model"]

    @property
    def model_name(self) -> str:
        return str(self.model.model_name)

    @cached_property
    def _global_options(self) -> dict[str, Any]:
        file = Path(settings.SETTINGS_FILE)
        return _global_options(file.stat().st_mtime_ns if file.exists() else 0)

    def option(self, key: str) -> Any:
        return self.model.kwargs[key] if key in self.model.kwargs else self._global_options.get(key)

    def add(self, **options: Any) -> None:
        self.model.kwargs = {**self.model.kwargs, **options}

    def drop(self, key: str) -> None:
        self.model.kwargs = {name: value for name, value in self.model.kwargs.items() if name != key}

    def drop_tools(self, names: tuple[str, ...]) -> None:
        if tools := self._data.get("a0_responses_function_tools"):
            self._data["a0_responses_function_tools"] = [tool for tool in tools if tool.get("name") not in names]

    @property
    def is_chat_mode(self) -> bool:
        mode = str(self.option("a0_api_mode")).strip().lower()
        if internals.defaults_to_chat_mode():
            return not mode.startswith("response")
        return mode.startswith(("chat", "completion"))

    @property
    def wants_function_calls(self) -> bool:
        """Tells whether the model is told to use the provider's function calls, and never to write a call as JSON."""
        has_tools = bool(self._data.get("a0_responses_function_tools"))
        return has_tools and not self.is_chat_mode and internals.forbids_json_calls()

    @property
    def is_local(self) -> bool:
        """Tells whether the model's server is on the user's own machine or network.

        The host's own /oauth/ routes do not count, since they pass requests on to a provider.
        """
        address = urlsplit(str(self.option("api_base") or ""))
        name = address.hostname or ""
        if not name or "/oauth/" in address.path:
            return False
        try:
            return not ipaddress.ip_address(name).is_global
        except ValueError:
            return "." not in name or name.endswith(_LOCAL_DOMAINS)

    @property
    def setup(self) -> Setup:
        key, stops = next(filter(self.option, _LIMIT_KEYS), _LIMIT_KEYS[0]), self.option("stop") or ()
        return Setup(
            key,
            _whole(self.option(key)),
            tuple(map(str, stops)) if isinstance(stops, list | tuple) else (str(stops),),
            _whole(self.model.a0_model_conf.ctx_length),
            _whole(self.option("num_ctx")),
            self.server,
        )

    @property
    def may_take_prefill(self) -> bool:
        """Tells whether the server may continue a reply that we have begun for the model.

        We read LiteLLM's table directly, since its look-up function may ask the provider. The table knows no local
        server, so any of those may.
        """
        from litellm import model_cost

        # This route flattens all messages into one prompt, and closes the assistant's turn.
        if self.model_name.startswith("ollama/"):
            return False
        if "claude" in self.model_name and (self.option("thinking") or _CLAUDE_WITHOUT_PREFILL.search(self.model_name)):
            return False
        names = (self.model_name, self.model_name.partition("/")[2])
        return self.is_local or any(model_cost.get(name, {}).get("supports_assistant_prefill") for name in names)

    def mark_as_prefill(self) -> None:
        """Tells the server that the last message is to be continued. Some would start a new one, or refuse."""
        provider = self.model_name.partition("/")[0]
        if provider in ("mistral", "codestral", "deepseek"):
            internals.mark_last_message(self.model, prefix=True)
        elif self.is_local and provider in ("hosted_vllm", "openai"):
            # vLLM needs the first two, and older llama.cpp the third. The provider's name does not tell them apart.
            body = {**(self.option("extra_body") or {}), "continue_final_message": True, "add_generation_prompt": False}
            template = {**body.get("chat_template_kwargs", {}), "enable_thinking": False}
            self.add(extra_body={**body, "chat_template_kwargs": template})

    @property
    def server(self) -> str:
        """Names the model together with its address, since two servers may offer one name."""
        return f"{self.model_name} {self.option('api_base')}"

    @property
    def has_output_format(self) -> bool:
        extra = self.option("extra_body") or ()
        return any(self.option(key) is not None or key in extra for key in ("response_format", "text", "format"))

    def hold_to(self, schema: dict[str, Any]) -> None:
        """Asks the provider to make the reply match a JSON schema."""
        self.add(response_format={"type": "json_schema", "json_schema": {"name": "tool_call", "schema": schema}})
