"""What the guards remember. The host keeps it, so it outlives a reload of our modules."""

from dataclasses import dataclass, field
from typing import Any

from .core.repeats import Tracker
from .settings import Settings


@dataclass
class Monologue:
    """From one user message to the end of the agent's work on it."""

    user_message: Any
    last_reply: str = ""
    misformats_in_a_row: int = 0
    unusable_in_a_row: int = 0
    unusable_iteration: int = -2
    utility_calls: int = 0
    utility_calls_in_a_row: int = 0
    repeats: Tracker = field(default_factory=Tracker)
    warning: str = ""
    """For the model, before its next reply."""
    stop: str = ""
    """Ends the turn in place of the next model call."""


@dataclass(frozen=True)
class Accepted:
    """A reply that goes on to run."""

    raw: str
    clean: str
    note: str
    answer: str | None


@dataclass(frozen=True)
class PendingCall:
    tool: str
    args: dict[str, Any]


@dataclass
class Step:
    """One model call, and the tool that it leads to."""

    settings: Settings
    stream: Any = None
    accepted: Accepted | None = None
    cause: str = ""
    stop: str = ""
    call: PendingCall | None = None
    call_refused: bool = False
