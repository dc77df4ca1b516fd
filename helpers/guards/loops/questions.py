"""Ask the user in the WebUI whether a call may run, and wait without holding up other chats."""

import asyncio
import threading
import time
import uuid
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ...host.chat import Chat
from ..turn import Turn

GRACE_SECONDS = 5
RELOAD_SECONDS = 15
"""A page that was there and is gone may only be reloading, on a busy machine."""
_POLL_SECONDS = 0.1
_KEY = "question"


class Reply(StrEnum):
    ALLOWED = "allowed"
    DENIED = "denied"
    TIMED_OUT = "timed_out"
    NOBODY = "nobody"
    WROTE = "user_wrote"
    REFUSED = "refused"
    WARNED = "warned"


@dataclass
class Question:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    seen: float = field(default_factory=time.monotonic)
    reply: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def settle(self, reply: Reply) -> bool:
        """Only the first reply counts. Routes run on other threads than the agent."""
        with self._lock:
            first, self.reply = not self.reply, self.reply or str(reply)
            return first


async def ask(turn: Turn, what: str, preview: str, seconds: float) -> Reply:
    if turn.chat.open_pages is None:
        return Reply.NOBODY
    question = turn.chat.memory[_KEY] = Question()
    asked, queued = question.seen, turn.chat.queued_messages
    try:
        turn.page.publish(
            "question", {"id": question.id, "what": what, "preview": preview, "until": time.time() + seconds}
        )
        turn.page.tell(f"Waiting for your decision. {what}.")
        while not question.reply:
            now = time.monotonic()
            if turn.chat.open_pages:
                question.seen = now
            if turn.agent.is_interrupted or turn.chat.queued_messages > queued:
                question.settle(Reply.WROTE)
            elif now - question.seen > min(seconds, GRACE_SECONDS if question.seen == asked else RELOAD_SECONDS):
                question.settle(Reply.NOBODY)
            elif now >= asked + seconds:
                question.settle(Reply.TIMED_OUT)
            else:
                await asyncio.sleep(_POLL_SECONDS)
    finally:
        # A nudge or a cleared chat cancels the wait, and may already have led to the next question.
        question.settle(Reply.TIMED_OUT)
        if turn.chat.memory.get(_KEY) is question:
            del turn.chat.memory[_KEY]
            turn.page.publish("question", None)
    return Reply(question.reply)


def answer(chat_id: str, question_id: str, choice: str) -> dict[str, Any]:
    """`seen` is the heartbeat of a page that has no socket."""
    if choice not in ("allow", "deny", "seen"):
        return {"ok": False, "error": "answer must be allow, deny or seen."}
    chat = Chat.find(chat_id)
    question: Question | None = chat.memory.get(_KEY) if chat else None
    if question and question.id == question_id:
        question.seen = time.monotonic()
        if choice == "seen" or question.settle(Reply.ALLOWED if choice == "allow" else Reply.DENIED):
            return {"ok": True}
    return {"ok": False, "error": "That question is no longer open."}
