"""What the user sees of one step: its log items."""

import uuid
from typing import Any

from .. import paths
from ..core.verdict import encodable
from . import internals
from .notices import Notice

UNFINISHED = Notice("Answer withdrawn: it was not finished", "The answer broke off, so it was withdrawn.")
_WITHDRAWN = f"_{paths.NAME}_withdrawn"


class ShownNotice:
    def __init__(self, item: Any) -> None:
        self._item = item

    def become(self, notice: Notice) -> None:
        self._item.update(heading=encodable(notice.title), content=encodable(notice.text))


class Page:
    """The log items of one step. The "bubble" is the item that shows an answer."""

    def __init__(self, agent: Any) -> None:
        self._agent, self._log, self._loop = agent, agent.context.log, agent.loop_data

    @property
    def step_id(self) -> str:
        step = internals.step_item(self._loop)
        return str(step.id or "") if step else ""

    @property
    def has_bubble(self) -> bool:
        return internals.bubble_item(self._loop) is not None

    @property
    def has_unfinished_bubble(self) -> bool:
        bubble = internals.bubble_item(self._loop)
        return bubble is not None and bubble.guid == self._log.guid and not (bubble.kvps or {}).get("finished")

    def warn(self, notice: Notice, item_id: str = "") -> ShownNotice:
        return self._line("warning", notice, item_id)

    def tell(self, notice: Notice) -> ShownNotice:
        return self._line("info", notice, "")

    def _line(self, kind: str, notice: Notice, item_id: str) -> ShownNotice:
        """Adds a line to the chat, and moves any answer below it.

        After an answer, the line would open a group of steps that nothing ends.
        """
        bubble = internals.bubble_item(self._loop)
        answer = bubble.content if bubble else None
        self.withdraw_bubble()
        texts = {"heading": encodable(notice.title), "content": encodable(notice.text)}
        item = self._log.log(type=kind, **texts, id=item_id or str(uuid.uuid4()), update_progress="none")
        if answer is not None:
            self.draw_bubble(answer, str(uuid.uuid4()))
        return ShownNotice(item)

    async def show(self, reply: str) -> None:
        """Draws the reply as if it had been streamed.

        The host's own stream hooks correct the step's heading and fields, and the bubble, in place.
        """
        await self._agent.handle_response_stream(reply)

    def draw_bubble(self, text: str, item_id: str = "") -> None:
        """Shows the text as an answer, in a new bubble if there is none.

        The host does the same for a call to `response`, which then goes on in this bubble.
        """
        if not self.has_bubble:
            heading = f"icon://chat {self._agent.agent_name}: Responding"
            item = self._log.log(type="response", heading=heading, id=item_id or self.step_id)
            internals.attach_bubble(self._loop, item)
        internals.bubble_item(self._loop).update(content=encodable(text))

    def set_bubble(self, text: str, finished: bool = False) -> None:
        # The bubble of an answer with an include shows the file, which the host has put there.
        if (bubble := internals.bubble_item(self._loop)) and "§§include(" not in text:
            bubble.update(content=encodable(text), **({"finished": True} if finished else {}))

    def add_under_answer(self, text: str) -> None:
        """Shows the text as an answer of its own. At the end of a long one, it would be hidden behind "Show more"."""
        self._log.log(
            type="response", content=encodable(text), id=str(uuid.uuid4()), update_progress="none", finished=True
        )

    def withdraw_bubble(self, notice: Notice | None = None) -> None:
        """Takes the answer off the page, and shows the notice in its place if one is given.

        An item cannot be deleted, and later hosts cache it by id and type. So it is emptied, and pages hide it.
        """
        if bubble := internals.bubble_item(self._loop, detach=True):
            bubble.update(heading="Answer withdrawn", content="", kvps={_WITHDRAWN: True}, update_progress="none")
            if notice:
                self.tell(notice)

    def set_step(self, details: str, note: str) -> None:
        if step := internals.step_item(self._loop):
            step.update(content=encodable(details), **({paths.NAME: note} if note else {}))

    def close_step_unused(self, details: str) -> None:
        if step := internals.step_item(self._loop):
            kept = {key: value for key, value in (step.kvps or {}).items() if key == "reasoning"}
            step.update(heading=f"{self._agent.agent_name}: Reply not used", content=encodable(details), kvps=kept)

    def publish(self, key: str, value: Any) -> None:
        """Sends a value to every open page, whichever chat it shows.

        The underscore in its key keeps it out of the saved chat.
        """
        self._agent.context.set_output_data(f"_{paths.NAME}_{key}", value)
        internals.push_to_pages()
