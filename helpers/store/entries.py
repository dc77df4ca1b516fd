"""What a chat hands to the ledger. Texts are already masked and clipped."""

import re
import time
from dataclasses import dataclass, field
from enum import StrEnum

MAX_TEXT = 4000

# Half of a token could not be masked if the token were stored as a secret later.
_BROKEN_WORD = re.compile(r"[\w+/=.-]{0,200}", re.A)


class EventKind(StrEnum):
    REPLY = "reply"
    LOOP = "loop"
    GIVE_UP = "give_up"
    BUDGET = "budget"
    QUESTION = "question"
    SETUP = "setup"
    HAND_OVER = "hand_over"
    CONTINUATION = "continuation"
    NOT_DONE = "not_done"


class TurnEnd(StrEnum):
    ANSWERED = "answered"
    WITHOUT_TOOL = "answered_without_tool"
    STOPPED = "stopped"
    HANDED_OVER = "handed_over"
    """The model got stuck, and the turn was answered only after another had taken over."""


class Fate(StrEnum):
    """What became of a call once it had been read."""

    NOT_STARTED = "not_started"
    RAN = "ran"
    BLOCKED = "blocked"


@dataclass(frozen=True)
class Entry:
    """A reply with its outcome, another event, a cost, or just counters."""

    counters: tuple[str, ...] = ()
    outcome: str = ""
    model: str = ""
    reasons: tuple[str, ...] = ()
    chat: str = ""
    tool: str = ""
    before: str = ""
    after: str = ""
    time: float = field(default_factory=time.time)
    kind: EventKind = EventKind.REPLY
    note: str = ""
    call: str = ""
    """The id of a call, by which a later entry can give its fate."""
    fate: str = ""
    extra_requests: int = 0
    extra_tokens: int = 0
    evidence: str = ""
    """The event's case file."""
    watched: bool = False
    """Whether the event only would have happened, since `watch_only` is on."""
    turn: str = ""
    """How the model's turn ended, if it was answered. A stopped turn is counted from the event that stopped it."""


def clip(text: str) -> str:
    """Shortens a long text to its two ends, since a fault is as likely at the end of a reply as at its start."""
    if len(text) <= MAX_TEXT:
        return text
    start, end = tail(text[::-1], MAX_TEXT // 2)[::-1], tail(text, MAX_TEXT // 2)
    return f"{start}\n[… {len(text) - len(start) - len(end)} characters …]\n{end}"


def tail(text: str, length: int) -> str:
    """Returns at most the last `length` characters of the text, without a word that the cut would split."""
    return text if len(text) <= length else _BROKEN_WORD.sub("", text[-length:], count=1)
