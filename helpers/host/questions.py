"""Ask the user in the WebUI whether a call may run, and wait without holding up other chats."""

import asyncio
import math
import threading
import time
import uuid
from dataclasses import asdict, dataclass, field
from typing import Any

from . import family
from .agent import Agent
from .chat import Chat
from .history import History
from .notices import Decision, Question
from .page import Page
from .secrets import SecretMask

GRACE_SECONDS = 5
"""How long a question waits for a page to open, if none has been open since it was asked."""
RELOAD_SECONDS = 15
"""How long a question waits for a page that was open and is gone. The page may only be reloading, on a busy machine."""
_POLL_SECONDS, _MASK_SECONDS = 0.1, 1.0
_KEY = "question"
_CHOICES = {"allow": Decision.ALLOWED, "deny": Decision.DENIED}


@dataclass
class OpenQuestion:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    seen: float = field(default_factory=time.monotonic)
    decision: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def settle(self, decision: Decision) -> bool:
        """Records the decision, and tells whether it was the first.

        Only the first counts. The lock is needed because routes run on other threads than the agent.
        """
        with self._lock:
            first, self.decision = not self.decision, self.decision or str(decision)
            return first


async def ask(agent: Agent, question: Question, seconds: float) -> Decision:
    """Asks the user whether a call may run, and returns the decision.

    It leaves one line in the chat, which ends up saying what was decided.
    """
    page, users_chat = Page(agent.raw), _users_chat(agent)
    if agent.chat.open_pages is None:
        page.warn(question.notice(Decision.NOBODY.phrase))
        return Decision.NOBODY
    shown = page.warn(question.notice("Waiting for your decision"))
    outcome = "Not run: the turn was ended"
    try:
        queued = set(users_chat.queued_messages)
        decision = await _wait_for_decision(agent, question, seconds, queued)
        if decision.runs and _is_paused(agent):
            shown.become(question.notice("Allowed: it runs when you resume the chat"))
            while _is_paused(agent) and not _has_written(agent, queued):
                await asyncio.sleep(_POLL_SECONDS)
        if _has_written(agent, queued):
            decision = decision if decision is Decision.DENIED else Decision.WROTE
            # The page stops redrawing a step once a message stands below it.
            shown.become(question.notice(decision.phrase))
            # The host holds one message at a time, so the queue must wait if another has come past it.
            if not _is_interrupted(agent):
                users_chat.deliver_queued()
            History(agent.raw).replay_next()
        outcome = decision.phrase
        return decision
    finally:
        shown.become(question.notice(outcome))


def _users_chat(agent: Agent) -> Chat:
    """Returns the chat in which the user types. On later hosts a subordinate has a chat of its own."""
    return Chat.of(family.chain(agent.raw)[-1])


def _is_paused(agent: Agent) -> bool:
    return agent.chat.is_paused or _users_chat(agent).is_paused


def _is_interrupted(agent: Agent) -> bool:
    return any(Agent(each).is_interrupted for each in family.chain(agent.raw))


def _has_written(agent: Agent, queued: set[str]) -> bool:
    """Tells whether the user has sent a message since the question was asked, when `queued` were waiting."""
    return _is_interrupted(agent) or not queued.issuperset(_users_chat(agent).queued_messages)


async def _wait_for_decision(agent: Agent, question: Question, seconds: float, queued: set[str]) -> Decision:
    page = Page(agent.raw)
    open_question = agent.chat.memory[_KEY] = OpenQuestion()
    asked, card, was_paused, due = open_question.seen, {"id": open_question.id, "asked": time.time()}, None, 0.0
    shown: dict[str, Any] = {}
    try:
        while not open_question.decision:
            now, is_paused = time.monotonic(), _is_paused(agent)
            if is_paused != was_paused:
                # The time starts afresh after a pause.
                was_paused, deadline = is_paused, math.inf if is_paused else now + seconds
                card, due = card | {"until": None if is_paused else time.time() + seconds}, 0.0
            if now >= due:
                # A secret may be stored, and the chat named, while the question is open.
                mask = SecretMask()
                texts = mask.value(asdict(question)) | {"chat_name": mask.title(agent.chat.name)}
                if not due or texts != shown:
                    page.publish("question", card | texts)
                due, shown = now + _MASK_SECONDS, texts
            if is_paused or agent.chat.open_pages:
                open_question.seen = now
            wait_for_page = GRACE_SECONDS if open_question.seen == asked else RELOAD_SECONDS
            if _has_written(agent, queued):
                open_question.settle(Decision.WROTE)
            elif now - open_question.seen > min(seconds, wait_for_page):
                open_question.settle(Decision.NOBODY)
            elif now >= deadline:
                open_question.settle(Decision.TIMED_OUT)
            else:
                await asyncio.sleep(_POLL_SECONDS)
    finally:
        # A nudge or a cleared chat cancels the wait, and may already have led to the next question.
        open_question.settle(Decision.TIMED_OUT)
        if agent.chat.memory.get(_KEY) is open_question:
            del agent.chat.memory[_KEY]
            page.publish("question", None)
    return Decision(open_question.decision)


def answer(chat_id: str, question_id: str, choice: str) -> dict[str, Any]:
    """Takes a page's answer to an open question.

    The choice `seen` decides nothing: it is the heartbeat of a page that has no socket.
    """
    if choice not in (*_CHOICES, "seen"):
        return {"ok": False, "error": "answer must be allow, deny or seen."}
    chat = Chat.find(chat_id)
    open_question: OpenQuestion | None = chat.memory.get(_KEY) if chat else None
    if open_question and open_question.id == question_id:
        open_question.seen = time.monotonic()
        if choice == "seen" or open_question.settle(_CHOICES[choice]):
            return {"ok": True}
    return {"ok": False, "error": "That question is no longer open."}
