"""Why a request ended and what it cost, as LiteLLM reports it. Agent Zero v2.6 passes neither on."""

import asyncio
import contextlib
from typing import Any

from .chat_model import Request
from .model_call import reason_of_incomplete

_WAIT_SECONDS = 0.5
_EMPTY_PROMPT = 3
"""The tokens that LiteLLM counts for no messages at all."""


class RequestReport:
    def __init__(self) -> None:
        self.finish_reason = ""
        self.tokens = self.prompt_tokens = self.written_tokens = 0
        self.chat_response: Any = None
        """LiteLLM's response in chat mode, if it has a count of the prompt."""
        self._arrived = asyncio.Event()

    def ask_for(self, request: Request) -> None:
        """Has LiteLLM report on this one request. It does so only if the stream is read to its end."""
        loop = asyncio.get_running_loop()

        async def report(given: dict[str, Any], response: Any, start: Any, end: Any) -> None:
            with contextlib.suppress(AttributeError, IndexError):
                if hasattr(response, "choices"):
                    self._note_chat(response)
                else:
                    self._note_responses(getattr(response, "response", response))
            loop.call_soon_threadsafe(self._arrived.set)

        request.add(success_callback=[*(request.option("success_callback") or ()), report])

    async def wait(self) -> None:
        """Waits for the report, which comes a moment after the stream has ended."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._arrived.wait(), _WAIT_SECONDS)

    def _note_chat(self, response: Any) -> None:
        self.finish_reason = response.choices[0].finish_reason or ""
        self.written_tokens = int(response.usage.completion_tokens)
        if response.usage.prompt_tokens > _EMPTY_PROMPT:
            self.tokens, self.chat_response = int(response.usage.total_tokens), response
            self.prompt_tokens = int(response.usage.prompt_tokens)

    def _note_responses(self, response: Any) -> None:
        is_incomplete = response.status == "incomplete"
        self.finish_reason = reason_of_incomplete(response.incomplete_details) if is_incomplete else "stop"
        usage = dict(response.usage or {})
        self.tokens = int(usage.get("total_tokens") or 0)
        self.prompt_tokens = int(usage.get("input_tokens") or usage.get("prompt_tokens") or 0)
