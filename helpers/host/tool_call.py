"""The way from a reply to its tool, and the tool's result."""

from dataclasses import dataclass
from typing import Any

from . import internals
from .errors import CONTROL_FLOW
from .payload import Payload


class Dispatch(Payload):
    """Wraps a call to the host's `process_tools`."""

    parameters = ("msg",)
    model = ""

    @property
    def reply(self) -> str | None:
        message = self._argument("msg")
        return message if isinstance(message, str) else None

    def rewrite(self, text: str) -> None:
        self._set_argument("msg", text)

    def retry(self) -> None:
        """Skips the dispatch, so that no tool runs and the loop goes on."""
        self._data["result"] = None

    def end_turn(self, answer: str) -> None:
        self._data["result"] = answer

    def append(self, text: str) -> None:
        """Adds to the answer that `end_turn` has set."""
        self._data["result"] += text


@dataclass(frozen=True)
class ToolCall:
    """A tool that is about to run."""

    agent: Any
    name: str
    args: dict[str, Any]

    @property
    def is_blocked(self) -> bool:
        return internals.why_swapped(self.agent) is not None

    @property
    def lacks_includes(self) -> bool:
        """Tells whether the host has left `§§include(path)` in the arguments as it stands."""
        return "§§include(" in str(self.args) and not internals.expands_includes()

    def answer_with(self, result: str, shown: str, why: Any) -> None:
        """Keeps the tool from running, and gives the model `result` in place of its output.

        Raising instead would leave a native call unanswered.
        """
        from helpers.tool import Response

        internals.swap_tool(self.agent, Response(message=result, break_loop=False), shown, why)


class ToolResult:
    def __init__(self, agent: Any, tool: str, response: Any) -> None:
        self._agent, self.tool, self._response = agent, tool, response
        self.text = str(response.message)
        """The result as the tool gave it, without the notes that our guards add."""

    @property
    def block(self) -> Any:
        """Returns the `Block` that kept the tool from running, or None if the tool ran."""
        return internals.why_swapped(self._agent)

    @property
    def ends_turn(self) -> bool:
        return bool(self._response.break_loop)

    def add(self, note: str) -> None:
        self._response.message = f"{note}\n\n{self._response.message}"

    def append(self, text: str) -> None:
        self._response.message += text

    def remove(self, text: str) -> None:
        self._response.message = self._response.message.replace(text, "")


class Failure(Payload):
    """Wraps a call to the host's `handle_exception`."""

    parameters = ("location", "exception")

    @property
    def fault(self) -> str | None:
        """Returns the error's name and text, or None for an exception that only steers the loop."""
        error = self._argument("exception")
        return None if isinstance(error, CONTROL_FLOW) else f"{type(error).__name__}: {error}"

    @property
    def is_our_retry(self) -> bool:
        return getattr(self._argument("exception"), "is_misformat_guards", False)

    @property
    def is_fatal(self) -> bool:
        """Tells whether the host's own handlers have failed to recover from the error.

        Use it at the end of `handle_exception`.
        """
        return self._data["exception"] is not None and self.fault is not None

    def retry(self) -> None:
        """Clears the exception, so that the loop goes on. Use it at the end of `handle_exception`."""
        self._data["exception"] = None
