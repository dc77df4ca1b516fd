"""What every guard is handed: the agent, its settings, the effects, and a place for the guard's own state."""

import re
import uuid
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar, cast

from ..core.loops.attempts import CallRules
from ..core.work.journal import Author, Journal
from ..host import config, family
from ..host.agent import Agent
from ..host.agent_files import AgentFiles
from ..host.secrets import SecretMask
from ..host.tools import Tools
from ..review import Reviewer
from ..rules import Rules
from ..settings import Loaded
from ..store import health
from .effects import Effects
from .watching import WatchOnly

State = TypeVar("State")


@dataclass
class Step:
    """What the hooks of one step share. A step is one request and the tool that it leads to."""

    loaded: Loaded | None = None
    tools: Tools | None = None
    passed: set[str] = field(default_factory=set)
    """The moments that no outcome has ended."""
    seen: set[str] = field(default_factory=set)
    """The moments whose hook has fired."""


@dataclass
class Task:
    """What one agent does from one message to it until the next."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    hand_overs: int = 0
    own_model: str = ""
    """The model that got stuck, once another has taken over."""
    journal: Journal | None = None
    """Only the top agent's task has one."""


@dataclass
class LatestJournal:
    journal: Journal = field(default_factory=Journal)
    log_id: str = ""


class Turn:
    """The host's objects hold all state, so that it outlives a reload of our modules."""

    def __init__(self, agent: Any) -> None:
        self.agent = Agent(agent)
        self.chat, self.step = self.agent.chat, self.for_step(Step)
        self.loaded = self.step.loaded = self.step.loaded or config.settings_for(agent)
        forced = health.forced_settings()
        self.settings = self.loaded.settings.model_copy(update=forced) if forced else self.loaded.settings

    def for_step(self, kind: type[State]) -> State:
        """Returns this step's instance of a dataclass."""
        return _kept(kind, self.agent.step_memory)

    def for_message(self, kind: type[State]) -> State:
        """Returns an instance that lasts until the user, or the superior agent, writes again."""
        return _kept(kind, self.agent.message_memory)

    def for_model(self, kind: type[State]) -> State:
        """Works like `for_message`, except that a model which takes over gets a fresh instance."""
        return _kept(kind, self.agent.message_memory.setdefault(f"model {self.for_message(Task).hand_overs}", {}))

    def for_chat(self, kind: type[State]) -> State:
        """Returns an instance that lasts until the host is restarted."""
        return _kept(kind, self.chat.memory)

    @cached_property
    def effects(self) -> Effects:
        return cast(Effects, WatchOnly(self)) if self.settings.watch_only else Effects(self)

    @cached_property
    def superiors(self) -> list["Turn"]:
        """Lists the turns of the agents above this one, the nearest first."""
        return [Turn(agent) for agent in family.chain(self.agent.raw)[1:]]

    @property
    def top(self) -> "Turn":
        """Returns the turn of the agent that has the user's message."""
        return self.superiors[-1] if self.superiors else self

    @cached_property
    def journal(self) -> Journal:
        """Returns the journal of the user's message, which all agents that work on it share."""
        top = self.top
        task, latest = top.for_message(Task), top.for_chat(LatestJournal)
        if task.journal is None:
            # A chat that was cleared has a new log.
            task.journal = latest.journal.following() if latest.log_id == top.chat.log_id else Journal()
            latest.journal, latest.log_id = task.journal, top.chat.log_id
        return task.journal

    @property
    def author(self) -> Author:
        task = self.for_message(Task)
        return Author(task.id, tuple(each.for_message(Task).id for each in self.superiors), task.hand_overs)

    @property
    def stuck_model(self) -> str:
        """Returns the model from which another has taken over in this task, or ""."""
        task = self.for_message(Task)
        return task.own_model if task.hand_overs else ""

    @cached_property
    def call_rules(self) -> CallRules:
        return CallRules.of(self.settings.value)

    @cached_property
    def files(self) -> AgentFiles:
        return AgentFiles(self.agent.raw, self.journal)

    @property
    def tools(self) -> Tools:
        if not isinstance(self.step.tools, Tools):
            self.step.tools = Tools(self.agent.raw)
        return self.step.tools

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(Rules.of(self.settings.value), self.tools, self.files)

    @cached_property
    def mask(self) -> SecretMask:
        return SecretMask()

    def label(self, name: str) -> str:
        """Makes a name that the model chose safe for a prompt and for Markdown."""
        return re.sub(r"[^\w.:-]", "_", self.mask.text(name))[:60]


def _kept(kind: type[State], memory: dict[str, Any]) -> State:
    """Finds or makes the instance. One from before a reload is of a class that is gone, so its fields are copied."""
    key = f"{kind.__module__}.{kind.__name__}"
    if type(old := memory.get(key)) is not kind:
        names = (each.name for each in fields(cast(Any, kind)) if hasattr(old, each.name))
        memory[key] = kind(**{name: getattr(old, name) for name in names})
    return cast(State, memory[key])
