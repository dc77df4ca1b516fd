"""What a guard reads, and where it keeps its own state. The host holds that, so it outlives a reload of our modules."""

import re
import time
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar, cast

from ..core.loops.budget import Measure, Spending
from ..core.verdict import Refusal
from ..host import config, family
from ..host.agent import Agent
from ..host.secrets import Screen
from ..host.stream import Stream
from ..host.tools import Tools
from ..review import Ladder, Rules
from ..settings import Loaded
from .decisions import Accept, AskAgain, HandOver, Stop

State = TypeVar("State")


@dataclass
class Step:
    """One request and the tool that it leads to. Only the pipeline and the executor write here."""

    loaded: Loaded | None = None
    tools: Any = None
    passed: set[str] = field(default_factory=set)
    """The moments that no decision has ended."""
    stream: Stream | None = None
    accepted: Accept | None = None
    stop: Stop | None = None
    notice: str = ""
    """Of that stop, shown in place of a reply."""


@dataclass(frozen=True)
class Retry:
    """From a refusal until a reply is accepted."""

    asked: AskAgain
    number: int
    partial_answer: str
    """The longest answer that was refused on the way."""
    answer_broke_off: bool = False
    messages: list[Any] = field(default_factory=list)
    """What the refusal put into history."""


@dataclass
class Pending:
    """What the executor carries from one step to the next."""

    retry: Retry | None = None
    stop: Stop | None = None
    hand_over: HandOver | None = None
    hand_overs: int = 0
    has_other_failed: bool = False


class Turn:
    def __init__(self, agent: Any) -> None:
        self.agent = Agent(agent)
        self.chat, self.step = self.agent.chat, self.for_step(Step)
        self.loaded = self.step.loaded = self.step.loaded or config.settings_for(agent)
        self.settings = self.loaded.settings

    def for_step(self, kind: type[State]) -> State:
        return _kept(kind, self.agent.step_memory)

    def for_message(self, kind: type[State]) -> State:
        """Until the user, or the superior, writes again."""
        return _kept(kind, self.agent.message_memory)

    def for_model(self, kind: type[State]) -> State:
        """Like `for_message`, but a model that takes over starts with no count against it."""
        return _kept(kind, self.agent.message_memory.setdefault(f"model {self.pending.hand_overs}", {}))

    def for_chat(self, kind: type[State]) -> State:
        return _kept(kind, self.chat.memory)

    @cached_property
    def superiors(self) -> list["Turn"]:
        """The nearest first."""
        return [Turn(agent) for agent in family.chain(self.agent.raw)[1:]]

    @property
    def top(self) -> "Turn":
        """Of the agent that has the user's message. A subordinate's profile cannot raise its limits."""
        return self.superiors[-1] if self.superiors else self

    @property
    def pending(self) -> Pending:
        return self.for_message(Pending)

    @property
    def last_refusal(self) -> Refusal | None:
        return retry.asked.refusal if (retry := self.pending.retry) else None

    @property
    def spending(self) -> Spending:
        return self.top.for_message(Spending)

    @property
    def limits(self) -> dict[Measure, float]:
        return {measure: getattr(self.top.settings.budget, f"max_{measure}") for measure in Measure}

    @property
    def exhausted(self) -> Measure | None:
        return self.spending.exhausted(self.limits, time.monotonic())

    @property
    def tools(self) -> Tools:
        tools = self.step.tools = self.step.tools if isinstance(self.step.tools, Tools) else Tools(self.agent.raw)
        return tools

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(Rules.of(self.settings), self.tools)

    @cached_property
    def screen(self) -> Screen:
        return Screen()

    def label(self, name: str) -> str:
        """A name that the model chose, made safe for a prompt and for Markdown."""
        return re.sub(r"[^\w.:-]", "_", self.screen.text(name))[:60]


def _kept(kind: type[State], memory: dict[str, Any]) -> State:
    """State from before a reload is of a class that is gone, and may lack the fields of a newer release."""
    key = f"{kind.__module__}.{kind.__name__}"
    if type(old := memory.get(key)) is not kind:
        names = (each.name for each in fields(cast(Any, kind)) if hasattr(old, each.name))
        memory[key] = kind(**{name: getattr(old, name) for name in names})
    return cast(State, memory[key])
