"""The way from a reply to its tool, and the tool's result."""

from dataclasses import dataclass
from typing import Any

from . import internals
from .errors import CONTROL_FLOW
from .payload import Payload


class Dispatch(Payload):
    """The host's `process_tools`."""

    parameters = ("msg",)

    @property
    def reply(self) -> str | None:
        message = self._argument("msg")
        return message if isinstance(message, str) else None

    def replace_reply(self, text: str) -> None:
        self._set_argument("msg", text)

    def skip(self) -> None:
        """No tool runs, and the loop goes on."""
        self._data["result"] = None

    def end_turn(self, answer: str) -> None:
        self._data["result"] = answer


@dataclass(frozen=True)
class ToolCall:
    """A tool that is about to run."""

    agent: Any
    name: str
    args: dict[str, Any]

    def answer_with(self, result: str, shown: str) -> None:
        """The tool does not run. Raising instead would leave a native call unanswered."""
        from helpers.tool import Response

        internals.swap_tool(self.agent, Response(message=result, break_loop=False), shown)


class ToolResult:
    def __init__(self, response: Any) -> None:
        self._response = response

    @property
    def text(self) -> str:
        return str(self._response.message)

    @property
    def ends_turn(self) -> bool:
        return bool(self._response.break_loop)

    def prefix(self, note: str) -> None:
        self._response.message = f"{note}\n\n{self.text}"


class Failure(Payload):
    """The host's `handle_exception`."""

    parameters = ("location", "exception")

    @property
    def fault(self) -> str | None:
        """None for an exception that only steers the loop."""
        error = self._argument("exception")
        return None if isinstance(error, CONTROL_FLOW) else f"{type(error).__name__}: {error}"
