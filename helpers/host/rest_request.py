"""One request for the rest of a cut-off reply. The user sees the joined text grow, and can interrupt it."""

from ..core.catalog import Catalog
from ..core.replies import pieces, stream_end
from ..core.replies.reading import strict_call
from ..core.runaway import Watch
from ..core.verdict import MAX_BYTES, encodable
from .agent import Agent
from .coalescer import Coalescer
from .errors import CONTROL_FLOW, describe
from .internals import RequestUnderWay
from .model_call import ModelCall
from .page import UNFINISHED, Page
from .request_report import RequestReport


class _RanAway(Exception):
    pass


class RestRequest:
    def __init__(self, agent: Agent, tools: Catalog, watch: Watch | None, shown: str) -> None:
        """`shown` is the reply so far, with secrets masked."""
        self._agent, self._tools, self._shown, self._page = agent, tools, shown, Page(agent.raw)
        self._watch, self._under_way, self._drawing = watch, RequestUnderWay(), Coalescer(self._show)
        self.written = self.error = self._call = ""
        self.report = RequestReport()
        if watch:
            watch.feed(shown)

    async def send(self, call: ModelCall) -> str | None:
        """Sends the request, and returns what the model wrote.

        Returns "" if the provider fails, and None if the text runs away in a loop.
        """
        try:
            messages = call.extended(encodable(pieces.prefill(self._shown)), "")
            return await self._agent.ask_chat_model(messages, self._on_chunk, self._on_reasoning)
        except (*CONTROL_FLOW, _RanAway) as error:
            self._page.withdraw_bubble(UNFINISHED)
            if isinstance(error, _RanAway):
                return None
            raise
        except Exception as error:  # A provider can fail in any way, and the reply is then refused as it stands.
            self.error = describe(error)
            return ""
        finally:
            self._drawing.cancel()

    async def _on_reasoning(self, chunk: str, full: str) -> None:
        await self._agent.let_user_in()

    async def _on_chunk(self, chunk: str, full: str) -> str | None:
        await self._agent.let_user_in()
        self.written = full
        if self._call:
            return full if stream_end.runs_on(self._call, full) else None
        self._under_way.attach()
        if chunk.strip():
            self._under_way.stop_splitting()
        if (self._watch and self._watch.feed(chunk)) or len(full) > MAX_BYTES:
            raise _RanAway
        await self._drawing.push(chunk, full)
        ends = chunk.rstrip().endswith("}") and full[-200:].rstrip()[:-1].rstrip().endswith("}")
        self._call = full if ends and strict_call(pieces.join_prefilled(self._shown, full) or full, self._tools) else ""
        return None

    async def _show(self, chunk: str, full: str) -> None:
        if joined := pieces.join_prefilled(self._shown, full):
            await self._page.show(encodable(joined))
