"""Read a request's stream past the host's early stop, for what follows a call, the finish reason and the usage."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from helpers.llm_result import LLMResult

from . import internals
from .chat_model import Request
from .errors import CONTROL_FLOW

TAIL_SECONDS = 2.0
_REPORT_SECONDS = 0.5
_BAD_REQUEST = (400, 422)
_EMPTY_PROMPT = 3
"""The tokens that LiteLLM counts for no messages at all."""

_HIDE_THE_CUT = ("gemini/", "vertex_ai/", "ollama/")
"""LiteLLM reports "stop" for every reply by these routes. Their count of tokens is the server's own."""

_takes_usage_option: dict[str, bool] = {}


class WholeStream:
    """Keeps reading one request's stream after a whole call has arrived.

    Whatever follows the call, and however the stream then ends, the host is handed that call, as it would be without
    us.
    """

    def __init__(self) -> None:
        self.call = self.finish_reason = ""
        self.tokens = self.prompt_tokens = self._written = 0
        self.has_begun = self.is_cut_short = False
        self._timeout: asyncio.Timeout | None = None
        self._report: Any = None
        self._logged: list[dict[str, Any]] = []

    @property
    def tokens_may_be_estimate(self) -> bool:
        """Tells whether the reported tokens may be LiteLLM's own count.

        Where the server sends no usage, LiteLLM puts that in without saying so.
        """
        from litellm import token_counter

        if self._report is None or (self.call and self._logged):
            return False
        text = self._report.choices[0].message.content or ""
        own = token_counter(model=self._report.model, text=text, count_response_tokens=True)
        return bool(own == self._report.usage.completion_tokens)

    def attach(self, request: Request) -> None:
        async def read(ask: Callable[[], Awaitable[Any]]) -> Any:
            result = None
            try:
                async with asyncio.timeout(None) as self._timeout:
                    result = await self._with_report(request, ask)
            except CONTROL_FLOW:
                raise
            except Exception:
                if not self.call:
                    raise
            # v2.6 turns a lone function call into text by stopping early. Later hosts keep it.
            kept_from = 1 if internals.finishes_responses_streams() else 2
            if self.call and (result is None or len(result.function_calls) < kept_from):
                return self._as_early_stop(request, result)
            if result is not None and request.model_name.startswith(_HIDE_THE_CUT):
                written = self._written or result.usage.get("completion_tokens") or 0
                if 0 < request.setup.limit <= written:
                    self.finish_reason = "length"
            return result

        internals.wrap_request(request.model, read)

    def end_soon(self, call: str) -> bool:
        """Notes that a whole call has arrived, and gives the rest of the stream `TAIL_SECONDS` to end.

        Returns False, and does nothing, where the wait cannot be limited.
        """
        if self._timeout:
            self.call = call
            self._timeout.reschedule(asyncio.get_running_loop().time() + TAIL_SECONDS)
            # Without us the host would leave the stream here, and so never wait for LiteLLM to count the prompt.
            if self._logged:
                internals.spare_prompt_count(self._logged[-1])
        return self._timeout is not None

    def _as_early_stop(self, request: Request, result: Any) -> Any:
        """Returns the result that the host would have had if it had stopped the stream at the end of the call."""
        kept = {name: getattr(result, name) for name in ("reasoning", "capability") if result}
        early = LLMResult.from_chat(response=self.call, provider_model_key=request.model_name, **kept)
        early.usage = result.usage if result else {}
        return early

    async def _with_report(self, request: Request, ask: Callable[[], Awaitable[Any]]) -> Any:
        """Sends the request, and gets its finish reason and usage from LiteLLM.

        v2.6 drops both, unless a Responses reply is complete. Later hosts pass them on themselves.
        """
        if hasattr(LLMResult, "truncated") or hasattr(LLMResult, "finish_reason"):
            return await ask()
        loop, reported = asyncio.get_running_loop(), asyncio.Event()

        async def report(given: dict[str, Any], response: Any, start: Any, end: Any) -> None:
            with contextlib.suppress(AttributeError, IndexError):
                if hasattr(response, "choices"):
                    self._note_chat_report(response)
                else:
                    self._note_responses_report(getattr(response, "response", response))
            loop.call_soon_threadsafe(reported.set)

        request.add(
            success_callback=[*(request.option("success_callback") or ()), report],
            logger_fn=request.option("logger_fn") or self._logged.append,
        )
        result = await self._asking_for_usage(request, ask)
        if not result.response_id and not self.is_cut_short:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(reported.wait(), _REPORT_SECONDS)
        return result

    def _note_chat_report(self, response: Any) -> None:
        self.finish_reason = response.choices[0].finish_reason or ""
        self._written = int(response.usage.completion_tokens)
        if response.usage.prompt_tokens > _EMPTY_PROMPT:
            self.tokens, self._report = int(response.usage.total_tokens), response
            self.prompt_tokens = int(response.usage.prompt_tokens)

    def _note_responses_report(self, response: Any) -> None:
        self.finish_reason = "length" if response.status == "incomplete" else "stop"
        usage = dict(response.usage or {})
        self.tokens = int(usage.get("total_tokens") or 0)
        self.prompt_tokens = int(usage.get("input_tokens") or usage.get("prompt_tokens") or 0)

    async def _asking_for_usage(self, request: Request, ask: Callable[[], Awaitable[Any]]) -> Any:
        """Sends the request with the option that asks for the usage.

        Some servers reject the option. The request is then sent again without it, and the server is remembered.
        """
        server = f"{request.model_name} {request.option('api_base')}"
        is_unknown = server not in _takes_usage_option
        # With a schema in the request too, a rejection would not tell which of the two it is for.
        may_try = not request.has_output_format if is_unknown else _takes_usage_option[server]
        if not may_try or not request.is_chat_mode or request.option("stream_options"):
            return await ask()
        request.add(stream_options={"include_usage": True})
        try:
            result, takes = await ask(), True
        except Exception as error:
            if not is_unknown or self.has_begun or getattr(error, "status_code", None) not in _BAD_REQUEST:
                raise
            request.drop("stream_options")
            result, takes = await ask(), False
        _takes_usage_option[server] = takes
        return result
