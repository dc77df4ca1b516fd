"""Ask the user in the WebUI whether a call may run, and wait without holding up other chats."""

import asyncio
import math
import threading
import time
import uuid
from dataclasses import asdict, dataclass, field
from typing import Any

from ...core.verdict import Described
from ...host.chat import Chat
from ...host.page import Line
from ..turn import Turn

GRACE_SECONDS = 5
RELOAD_SECONDS = 15
"""A page that was there and is gone may only be reloading, on a busy machine."""
_POLL_SECONDS = 0.1
_KEY = "question"


class Reply(Described):
    ALLOWED = "allowed", "Runs this once: you allowed it"
    WARNED = "warned", "Runs all the same: the call looks like a loop"
    DENIED = "denied", "Not run: you denied it"
    TIMED_OUT = "timed_out", "Not run: no answer in time"
    NOBODY = "nobody", "Not run: no page was open to ask you"
    WROTE = "user_wrote", "Not run: you wrote a new message"
    REFUSED = "refused", "Not run: the call looks like a loop"

    @property
    def runs(self) -> bool:
        return self in (Reply.ALLOWED, Reply.WARNED)

    @property
    def is_users(self) -> bool:
        return self in (Reply.DENIED, Reply.WROTE)


@dataclass(frozen=True)
class Matter:
    """What the user is asked about, with secrets masked."""

    what: str
    subject: str
    """The file or the command."""
    preview: str

    def line(self, title: str) -> Line:
        return Line(title, f"{title}. {self.what}.\n{self.subject}".strip())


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


async def ask(turn: Turn, matter: Matter, seconds: float) -> Reply:
    """Leaves one line in the chat, which ends up saying what was decided."""
    if turn.chat.open_pages is None:
        turn.page.warn(matter.line(Reply.NOBODY.phrase))
        return Reply.NOBODY
    shown = turn.page.warn(matter.line("Waiting for your decision"))
    outcome = "Not run: the turn was ended"
    try:
        queued = set(turn.chat.queued_messages)
        reply = await _wait_for_reply(turn, matter, seconds, queued)
        if reply is Reply.ALLOWED and turn.chat.is_paused:
            shown.become(matter.line("Allowed: it runs when you resume the chat"))
            while turn.chat.is_paused and not _has_written(turn, queued):
                await asyncio.sleep(_POLL_SECONDS)
        if _has_written(turn, queued):
            reply = reply if reply is Reply.DENIED else Reply.WROTE
            # The host holds one message at a time. Any more stay in its queue.
            typed = [each for each in turn.chat.queued_messages if each not in queued]
            if not turn.agent.is_interrupted:
                turn.chat.deliver(typed[0])
            turn.history.replay_next()
        outcome = reply.phrase
        return reply
    finally:
        shown.become(matter.line(outcome))


def _has_written(turn: Turn, queued: set[str]) -> bool:
    return turn.agent.is_interrupted or not queued.issuperset(turn.chat.queued_messages)


async def _wait_for_reply(turn: Turn, matter: Matter, seconds: float, queued: set[str]) -> Reply:
    question = turn.chat.memory[_KEY] = Question()
    asked, card, was_paused = question.seen, {"id": question.id, "asked": time.time(), **asdict(matter)}, None
    try:
        while not question.reply:
            now, is_paused = time.monotonic(), turn.chat.is_paused
            if is_paused != was_paused:
                # The time starts afresh after a pause.
                was_paused, deadline = is_paused, math.inf if is_paused else now + seconds
                turn.page.publish("question", {**card, "until": None if is_paused else time.time() + seconds})
            if is_paused or turn.chat.open_pages:
                question.seen = now
            if _has_written(turn, queued):
                question.settle(Reply.WROTE)
            elif now - question.seen > min(seconds, GRACE_SECONDS if question.seen == asked else RELOAD_SECONDS):
                question.settle(Reply.NOBODY)
            elif now >= deadline:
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
