"""An agent in the middle of a turn."""

import re
import uuid
from functools import cached_property
from typing import Any

from helpers.errors import HandledException, InterventionException

from .. import health, paths
from ..core.catalog import Catalog
from ..core.verdict import encodable
from ..state import Monologue, Step
from . import install, model
from .page import Page

CONTROL_FLOW = (HandledException, InterventionException)
"""The host steers its loop with these; they are never faults."""

_BREAKER_STATE = "_unusable_response_failures"
_REPLAY = f"_{paths.NAME}_replay"


class Retry(InterventionException):
    """Makes the host drop the iteration silently and ask the model again, even if our hooks are gone."""


class Turn:
    def __init__(self, agent: Any) -> None:
        self.agent, self.chat, self._loop = agent, agent.context, agent.loop_data
        self.page = Page(agent)
        self.step: Step = self._loop.params_temporary.get(paths.NAME) or self._begin_step()
        self.settings = self.step.settings

    @staticmethod
    def is_possible(agent: Any) -> bool:
        """Some hooks also fire before the agent's first monologue."""
        return hasattr(agent, "loop_data")

    def _begin_step(self) -> Step:
        loaded = install.settings_for(self.agent)
        step = self._loop.params_temporary[paths.NAME] = Step(loaded.settings)
        # Before the loop starts, a log item would take the place of the host's greeting.
        if loaded.problems and loaded.settings.enabled and self.iteration >= 0:
            told = self.chat.data.setdefault(f"_{paths.NAME}_told", set())
            for problem in set(loaded.problems) - told:
                told.add(problem)
                health.bad_setting(self.masked(problem))
                self.page.warn(f"Misformat Guard setting: {problem}")
        return step

    @property
    def monologue(self) -> Monologue:
        """A message from the user starts every count afresh."""
        known: Monologue | None = self._loop.params_persistent.get(paths.NAME)
        if known is None or known.user_message is not self.agent.last_user_message:
            known = self._loop.params_persistent[paths.NAME] = Monologue(self.agent.last_user_message)
        return known

    @property
    def iteration(self) -> int:
        """-1 in the worker that runs one call of a `parallel` batch."""
        return int(self._loop.iteration)

    @cached_property
    def tools(self) -> Catalog:
        return install.Tools(self.agent)

    def masked(self, text: str) -> str:
        return install.masked(text, self.chat)

    def prompt(self, name: str, **values: object) -> str:
        """Filled in here, not by the host, which would expand {{include}} in a value."""
        template = self.agent.read_prompt(f"fw.{paths.NAME}.{name}.md").strip()
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: str(values.get(slot[1], slot[0])), template)

    # The user

    @property
    def is_interrupted(self) -> bool:
        return bool(self.agent.intervention)

    def is_held(self) -> bool:
        return self.is_interrupted or bool(self.chat.paused)

    async def let_user_in(self) -> None:
        await self.agent.handle_intervention()

    @property
    def queued_messages(self) -> int:
        return len(self.chat.get_data("message_queue") or ())

    @property
    def is_in_background(self) -> bool:
        return bool(self.chat.type.value == "background")

    # History

    @cached_property
    def misformat_warning(self) -> str:
        """The host's breaker counts a warning only if it equals the host's own text."""
        return str(self.agent.read_prompt("fw.msg_misformat.md"))

    @cached_property
    def repeat_warning(self) -> str:
        return str(self.agent.read_prompt("fw.msg_repeat.md"))

    @property
    def last_response(self) -> str:
        return str(self._loop.last_response)

    def allow_repeat(self) -> None:
        """The host does not run a reply that equals the one before it."""
        self._loop.last_response = ""

    def add_reply(self, text: str) -> None:
        message = self.agent.hist_add_ai_response(text, id=self.page.step_id, llm_result=model.result_of(text))
        # Context Doctor has by now put its own completion of the reply into history.
        message.content = self.masked(text)

    def rewrite_reply(self, old: str, text: str) -> None:
        """For a reply that is in history already."""
        messages = self.agent.history.current.messages
        if messages and messages[-1].ai and self.last_response == old:
            messages[-1].content = self.masked(text)
            model.rewrite_stored(messages[-1].metadata, messages[-1].content)
            self.replay_history_next()

    def warn_model(self, text: str, notice: str) -> None:
        """`notice` is the user's line, in place of any half answer. The host's breaker may raise from here."""
        shared_id = str(uuid.uuid4())
        if self.page.has_bubble:
            self.page.withdraw_bubble(notice, "warning", shared_id)
        else:
            self.page.warn(notice, shared_id)
        self.agent.hist_add_warning(encodable(text), id=shared_id)

    def reset_breaker(self) -> None:
        """The breaker passes over an iteration that it has already counted."""
        self._loop.params_persistent[_BREAKER_STATE] = {"iteration": self.iteration, "count": 0}

    def replay_history_next(self) -> None:
        """A Responses provider keeps the reply as it was sent, unless the next request replays ours."""
        self.agent.data[_REPLAY] = True

    def replay_history_if_due(self) -> None:
        if self.agent.data.pop(_REPLAY, False):
            self.agent._clear_responses_pending_state()

    # Models and tools

    @property
    def model_name(self) -> str:
        return str(self.agent.get_chat_model().model_name)

    async def ask_utility_model(self, system: str, message: str) -> str:
        return str(await self.agent.call_utility_model(system=system, message=message) or "")

    @property
    def tool_is_unknown(self) -> bool:
        return type(self._loop.current_tool).__name__ == "Unknown"

    def answer_tool_with(self, result: str) -> None:
        """The tool does not run. Raising instead would leave a native call unanswered."""
        from helpers.tool import Response

        tool, agent = self._loop.current_tool, self.agent

        async def execute(*args: Any, **kwargs: Any) -> Any:
            return Response(message=result, break_loop=False)

        # Some tools' own after_execution reads fields that only their execute sets.
        async def after_execution(response: Any, **kwargs: Any) -> None:
            agent.hist_add_tool_result(tool.name, response.message, **(response.additional or {}))
            if card := getattr(tool, "log", None):
                card.update(content=response.message)

        tool.execute, tool.after_execution = execute, after_execution
