"""Ask the user in the WebUI whether a call may run, and wait without holding up other chats."""

import asyncio
import math
import threading
import time
import uuid
from dataclasses import asdict, dataclass, field
from typing import Any

from .agent import Agent
from .chat import Chat
from .history import History
from .lines import Matter, Ruling
from .page import Page
from .secrets import Screen

GRACE_SECONDS = 5
RELOAD_SECONDS = 15
"""A page that was there and is gone may only be reloading, on a busy machine."""
_POLL_SECONDS, _MASK_SECONDS = 0.1, 1.0
_KEY = "question"
_CHOICES = {"allow": Ruling.ALLOWED, "always": Ruling.ALWAYS, "deny": Ruling.DENIED}


@dataclass
class Question:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    seen: float = field(default_factory=time.monotonic)
    ruling: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def settle(self, ruling: Ruling) -> bool:
        """Only the first ruling counts. Routes run on other threads than the agent."""
        with self._lock:
            first, self.ruling = not self.ruling, self.ruling or str(ruling)
            return first


async def ask(agent: Agent, matter: Matter, seconds: float) -> Ruling:
    """Leaves one line in the chat, which ends up saying what was decided."""
    page = Page(agent.raw)
    if agent.chat.open_pages is None:
        page.warn(matter.line(Ruling.NOBODY.phrase))
        return Ruling.NOBODY
    shown = page.warn(matter.line("Waiting for your decision"))
    outcome = "Not run: the turn was ended"
    try:
        queued = set(agent.chat.queued_messages)
        ruling = await _wait_for_ruling(agent, matter, seconds, queued)
        if ruling.runs and agent.chat.is_paused:
            shown.become(matter.line("Allowed: it runs when you resume the chat"))
            while agent.chat.is_paused and not _has_written(agent, queued):
                await asyncio.sleep(_POLL_SECONDS)
        if _has_written(agent, queued):
            ruling = ruling if ruling is Ruling.DENIED else Ruling.WROTE
            # The page stops redrawing a step once a message stands below it.
            shown.become(matter.line(ruling.phrase))
            # The host holds one message at a time. Any more stay in its queue.
            typed = [each for each in agent.chat.queued_messages if each not in queued]
            if not agent.is_interrupted:
                agent.chat.deliver(typed[0])
            History(agent.raw).replay_next()
        outcome = ruling.phrase
        return ruling
    finally:
        shown.become(matter.line(outcome))


def _has_written(agent: Agent, queued: set[str]) -> bool:
    return agent.is_interrupted or not queued.issuperset(agent.chat.queued_messages)


async def _wait_for_ruling(agent: Agent, matter: Matter, seconds: float, queued: set[str]) -> Ruling:
    page = Page(agent.raw)
    question = agent.chat.memory[_KEY] = Question()
    asked, card, was_paused, due = question.seen, {"id": question.id, "asked": time.time()}, None, 0.0
    shown: dict[str, Any] = {}
    try:
        while not question.ruling:
            now, is_paused = time.monotonic(), agent.chat.is_paused
            if is_paused != was_paused:
                # The time starts afresh after a pause.
                was_paused, deadline = is_paused, math.inf if is_paused else now + seconds
                card, due = card | {"until": None if is_paused else time.time() + seconds}, 0.0
            if now >= due:
                # A secret may be stored, and the chat named, while the question is open.
                screen = Screen()
                texts = screen.value(asdict(matter)) | {"chat_name": screen.title(agent.chat.name)}
                if not due or texts != shown:
                    page.publish("question", card | texts)
                due, shown = now + _MASK_SECONDS, texts
            if is_paused or agent.chat.open_pages:
                question.seen = now
            if _has_written(agent, queued):
                question.settle(Ruling.WROTE)
            elif now - question.seen > min(seconds, GRACE_SECONDS if question.seen == asked else RELOAD_SECONDS):
                question.settle(Ruling.NOBODY)
            elif now >= deadline:
                question.settle(Ruling.TIMED_OUT)
            else:
                await asyncio.sleep(_POLL_SECONDS)
    finally:
        # A nudge or a cleared chat cancels the wait, and may already have led to the next question.
        question.settle(Ruling.TIMED_OUT)
        if agent.chat.memory.get(_KEY) is question:
            del agent.chat.memory[_KEY]
            page.publish("question", None)
    return Ruling(question.ruling)


def answer(chat_id: str, question_id: str, choice: str) -> dict[str, Any]:
    """`seen` is the heartbeat of a page that has no socket."""
    if choice not in (*_CHOICES, "seen"):
        return {"ok": False, "error": "answer must be allow, always, deny or seen."}
    chat = Chat.find(chat_id)
    question: Question | None = chat.memory.get(_KEY) if chat else None
    if question and question.id == question_id:
        question.seen = time.monotonic()
        if choice == "seen" or question.settle(_CHOICES[choice]):
            return {"ok": True}
    return {"ok": False, "error": "That question is no longer open."}
