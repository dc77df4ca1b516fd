"""What the user sees of one step: its log items."""

import uuid
from typing import Any

from .. import paths
from ..core.verdict import encodable
from . import internals


class Page:
    def __init__(self, agent: Any) -> None:
        self._agent, self._log, self._loop = agent, agent.context.log, agent.loop_data

    @property
    def step_id(self) -> str:
        step = internals.step_item(self._loop)
        return str(step.id or "") if step else ""

    @property
    def log_id(self) -> str:
        """Changes when the chat is cleared."""
        return str(self._log.guid)

    @property
    def has_bubble(self) -> bool:
        return internals.bubble_item(self._loop) is not None

    def warn(self, line: str, item_id: str = "") -> None:
        self._line("warning", line, item_id)

    def tell(self, line: str) -> None:
        self._line("info", line, "")

    def _line(self, kind: str, line: str, item_id: str) -> None:
        self._log.log(type=kind, content=encodable(line), id=item_id or str(uuid.uuid4()))

    async def show(self, reply: str) -> None:
        """The host's own stream hooks correct the step's heading and fields, and the bubble, in place."""
        await self._agent.handle_response_stream(reply)

    def set_bubble(self, text: str, finished: bool = False) -> None:
        # The bubble of an answer with an include shows the file, which the host has put there.
        if (bubble := internals.bubble_item(self._loop)) and "§§include(" not in text:
            bubble.update(content=encodable(text), **({"finished": True} if finished else {}))

    def withdraw_bubble(self, line: str, kind: str = "info", item_id: str = "") -> None:
        """A log item cannot be deleted, so the bubble becomes the line that explains it."""
        bubble = internals.bubble_item(self._loop, detach=True)
        if bubble is None:
            return
        # A page that has drawn the bubble removes it by this id.
        mark = {f"_{paths.NAME}_withdrawn": bubble.id or str(bubble.no)}
        bubble.id = item_id or str(uuid.uuid4())
        bubble.update(type=kind, heading="", content=line, kvps=mark)

    def set_step(self, details: str, note: str) -> None:
        if step := internals.step_item(self._loop):
            step.update(content=encodable(details), **({paths.NAME: note} if note else {}))

    def close_step_unused(self, details: str) -> None:
        if step := internals.step_item(self._loop):
            kept = {key: value for key, value in (step.kvps or {}).items() if key == "reasoning"}
            step.update(heading=f"{self._agent.agent_name}: Reply not used", content=encodable(details), kvps=kept)

    def publish(self, key: str, value: Any) -> None:
        """Reaches every open page with the next log item. The underscore keeps it out of the saved chat."""
        self._agent.context.set_output_data(f"_{paths.NAME}_{key}", value)
