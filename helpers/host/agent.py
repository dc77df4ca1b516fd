"""An agent in the middle of its loop."""

import asyncio
import json
import re
import time
from functools import cached_property
from typing import Any

from .. import paths
from . import internals
from .chat import Chat
from .chat_model import Request
from .errors import CONTROL_FLOW
from .messages import SystemPrompt
from .model_call import Callback
from .tool_call import ToolResult

_POLL_SECONDS = 0.05


class Agent:
    def __init__(self, agent: Any) -> None:
        self.raw, self._loop = agent, agent.loop_data
        self.chat = Chat.of(agent)

    @staticmethod
    def is_looping(agent: Any) -> bool:
        """Tells whether the agent has begun a monologue. Some hooks also fire before its first one."""
        return hasattr(agent, "loop_data")

    @property
    def step_memory(self) -> dict[str, Any]:
        """Returns our state for the current step. The host empties it before each model call."""
        found: dict[str, Any] = internals.step_data(self._loop).setdefault(f"_{paths.NAME}", {})
        return found

    @property
    def message_memory(self) -> dict[str, Any]:
        """Returns our state for the user's current message.

        It is empty again at each new message, also one that interrupts.
        """
        kept, key = internals.run_data(self._loop), f"_{paths.NAME}"
        if key not in kept or kept[key][0] is not self.raw.last_user_message:
            kept[key] = self.raw.last_user_message, {}
        found: dict[str, Any] = kept[key][1]
        return found

    @property
    def is_in_loop(self) -> bool:
        """Tells whether the agent is taking steps of its own.

        It is not before its first step, nor in the worker that runs one call of a `parallel` batch.
        """
        return bool(self._loop.iteration >= 0)

    @property
    def step_number(self) -> int:
        return int(self._loop.iteration)

    @property
    def is_interrupted(self) -> bool:
        return bool(self.raw.intervention)

    async def let_user_in(self) -> None:
        """Waits while the chat is paused, and raises if the user has interrupted."""
        await self.raw.handle_intervention()

    def prompt(self, name: str, **values: object) -> str:
        """Returns one of our prompts with its slots filled in.

        We fill them in ourselves, since the host would expand {{include}} in a value.
        """
        template = self.raw.read_prompt(f"fw.{paths.NAME}.{name}.md").strip()
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: str(values.get(slot[1], slot[0])), template)

    @cached_property
    def misformat_warning(self) -> str:
        """Returns the host's own warning about a misformatted reply.

        The host's breaker, which stops an agent after several unusable replies, counts a warning only if it equals this
        text.
        """
        return str(self.raw.read_prompt("fw.msg_misformat.md"))

    @cached_property
    def repeat_warning(self) -> str:
        return str(self.raw.read_prompt("fw.msg_repeat.md"))

    def hide_tool(self, tool: str, listing: SystemPrompt | ToolResult) -> None:
        """Removes a tool's description from a text that lists the tools."""
        description = "\n\n" + self.raw.read_prompt(f"agent.system.tool.{tool}.md")
        listing.remove(description)
        internals.remove_from_prompt_swaps(self._loop, description)

    @property
    def last_reply(self) -> str:
        return internals.last_response(self._loop)

    @property
    def texts_shown(self) -> list[str]:
        """Returns the tool results and the user's messages in history.

        The warnings are left out, since ours quote calls.
        """
        contents = (message["content"] for message in internals.history_messages(self.raw) if not message["ai"])
        return [
            content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=str)
            for content in contents
            if not (isinstance(content, dict) and "system_warning" in content)
        ]

    @property
    def system_prompt(self) -> str:
        return internals.system_prompt(self.raw)

    @property
    def chat_model(self) -> Request:
        return Request({"model": self.raw.get_chat_model()})

    @property
    def prompt_tokens(self) -> int:
        return internals.prompt_tokens(self.raw)

    @property
    def model_name(self) -> str:
        return self.chat_model.model_name

    async def ask_utility_model(self, system: str, message: str, seconds: float) -> str:
        """Returns the utility model's reply, or "" if the request fails or takes too long.

        The host's own call has no time limit.
        """
        deadline = time.monotonic() + seconds
        request = asyncio.ensure_future(self.raw.call_utility_model(system=system, message=message))
        try:
            while not request.done() and (left := deadline - time.monotonic()) > 0:
                await self.let_user_in()
                await asyncio.wait([request], timeout=min(left, _POLL_SECONDS))
        finally:
            request.cancel()
        if request.done() and not request.cancelled() and isinstance(request.exception(), (*CONTROL_FLOW, type(None))):
            return str(request.result() or "")
        return ""

    @property
    def tool_is_unknown(self) -> bool:
        """Tells whether the host found no tool of the name that it was given."""
        return internals.tool_is_unknown(self._loop)

    async def ask_chat_model(self, messages: list[Any], on_reply: Callback, on_reasoning: Callback) -> str:
        """Sends an extra request to the chat model, and returns the reply.

        It adds nothing to history, and passes none of our hooks on the loop's own call.
        """
        reply, _ = await self.raw.call_chat_model(messages, response_callback=on_reply, reasoning_callback=on_reasoning)
        return str(reply)
