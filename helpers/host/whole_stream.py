"""Read a request's stream past the host's early stop, for what follows a call, the finish reason and the usage."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from helpers.llm_result import LLMResult

from . import internals
from .chat_model import Request
from .errors import CONTROL_FLOW, is_content_filter
from .request_report import RequestReport

TAIL_SECONDS = 2.0
_BAD_REQUEST = (400, 422)

_PAST_THE_LIMIT = 1.25
"""A count this far above the limit shows that the server has ignored the limit."""

_takes_usage_option: dict[str, bool] = {}


class WholeStream:
    """Keeps reading one request's stream after a whole call has arrived.

    Whatever follows the call, and however the stream then ends, the host is handed that call, as it would be without
    us.
    """

    def __init__(self) -> None:
        self.call, self.report = "", RequestReport()
        self.has_begun = self.is_cut_short = False
        self._timeout: asyncio.Timeout | None = None
        self._logged: list[dict[str, Any]] = []

    @property
    def tokens_may_be_estimate(self) -> bool:
        """Tells whether the reported tokens may be LiteLLM's own count.

        Where the server sends no usage, LiteLLM puts that in without saying so.
        """
        from litellm import token_counter

        if (response := self.report.chat_response) is None or (self.call and self._logged):
            return False
        text = response.choices[0].message.content or ""
        own = token_counter(model=response.model, text=text, count_response_tokens=True)
        return bool(own == response.usage.completion_tokens)

    def attach(self, request: Request) -> None:
        async def read(ask: Callable[[], Awaitable[Any]]) -> Any:
            result = None
            try:
                async with asyncio.timeout(None) as self._timeout:
                    result = await self._with_report(request, ask)
            except CONTROL_FLOW:
                raise
            except Exception as error:
                # The host alone would not run a call that the provider's filter has objected to.
                if not self.call or is_content_filter(error):
                    raise
            # v2.6 turns a lone function call into text by stopping early. Later hosts keep it.
            kept_from = 1 if internals.finishes_responses_streams() else 2
            if self.call and (result is None or len(result.function_calls) < kept_from):
                return self._as_early_stop(request, result)
            if (
                result is not None
                and self.report.finish_reason in ("", "stop")
                and self._has_met_limit(request, result)
            ):
                self.report.finish_reason = "length"
            return result

        internals.wrap_request(request.model, read)

    def _has_met_limit(self, request: Request, result: Any) -> bool:
        """Goes by the server's count of tokens. Many proxies, and LiteLLM for some routes, report "stop" for a cut."""
        usage, limit = result.usage, request.setup.limit
        counted = self.report.written_tokens if self.report.tokens else 0
        written = counted or usage.get("completion_tokens") or usage.get("output_tokens") or 0
        return 0 < limit <= written <= _PAST_THE_LIMIT * limit and not self.tokens_may_be_estimate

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
        self.report.ask_for(request)
        request.add(logger_fn=request.option("logger_fn") or self._logged.append)
        result = await self._asking_for_usage(request, ask)
        if not result.response_id and not self.is_cut_short:
            await self.report.wait()
        return result

    async def _asking_for_usage(self, request: Request, ask: Callable[[], Awaitable[Any]]) -> Any:
        """Sends the request with the option that asks for the usage.

        Some servers reject the option. The request is then sent again without it, and the server is remembered.
        """
        server = request.server
        is_unknown = server not in _takes_usage_option
        # With a schema in the request too, a rejection would not tell which of the two it is for.
        may_try = not request.has_output_format if is_unknown else _takes_usage_option[server]
        if not may_try or not request.is_chat_mode or request.option("stream_options"):
            return await ask()
        request.add(stream_options={"include_usage": True})
        try:
            result, takes = await ask(), True
        except Exception as error:
            is_rejected = getattr(error, "status_code", None) in _BAD_REQUEST and not is_content_filter(error)
            if not is_unknown or self.has_begun or not is_rejected:
                raise
            request.drop("stream_options")
            result, takes = await ask(), False
        _takes_usage_option[server] = takes
        return result
