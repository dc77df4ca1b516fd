"""What a guard works with: an agent, the parts of the host around it, and our state."""

import re
import uuid
from functools import cached_property
from typing import Any

from ..core.loops.budget import Spending
from ..host import config, family
from ..host.agent import Agent
from ..host.history import History
from ..host.page import Line, Page
from ..host.secrets import Screen
from ..host.tools import Tools
from ..review import Ladder, Rules
from ..store import health
from .state import Monologue, Step, revived


class Turn:
    def __init__(self, agent: Any) -> None:
        self.agent, self.page, self.history = Agent(agent), Page(agent), History(agent)
        self.chat = self.agent.chat
        memory = self.agent.step_memory
        self.step = memory["step"] = revived(Step, memory["step"]) if memory else self._begin_step()
        self.settings = self.step.settings

    def _begin_step(self) -> Step:
        loaded = config.settings_for(self.agent.raw)
        # Before the loop starts, a log item would take the place of the host's greeting.
        if loaded.problems and loaded.settings.enabled and self.agent.is_in_loop:
            told = self.chat.memory.setdefault("told_problems", set())
            for problem in set(loaded.problems) - told:
                told.add(problem)
                health.bad_setting(self.chat.masked(problem))
                self.page.warn(Line("Misformat Guard: a setting was ignored", problem))
        return Step(loaded.settings)

    @property
    def monologue(self) -> Monologue:
        memory = self.agent.message_memory
        monologue = memory["monologue"] = revived(Monologue, memory.get("monologue"))
        return monologue

    @property
    def spending(self) -> Spending:
        """Kept with the agent that has the user's message, and shared by all below it."""
        memory = Agent(family.chain(self.agent.raw)[-1]).message_memory
        spending = memory["spending"] = revived(Spending, memory.get("spending"))
        return spending

    @property
    def tools(self) -> Tools:
        if not isinstance(self.step.tools, Tools):
            self.step.tools = Tools(self.agent.raw)
        return self.step.tools

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(Rules.of(self.settings), self.tools)

    @cached_property
    def screen(self) -> Screen:
        return Screen()

    def label(self, name: str) -> str:
        """A name that the model chose, made safe for a prompt and for Markdown."""
        return re.sub(r"[^\w.:-]", "_", self.screen.text(name))[:60]

    def warn_model(self, text: str, line: Line) -> None:
        """The user's line takes the place of any half answer. The host's breaker may raise from here."""
        shared_id = str(uuid.uuid4())
        self.page.withdraw_bubble()
        self.page.warn(line, shared_id)
        self.history.add_warning(text, shared_id)
