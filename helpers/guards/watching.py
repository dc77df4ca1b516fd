"""`watch_only`: write down what would have been done, and leave the host to go its own way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..core.work import results, stock
from ..host.chat_model import Request
from ..host.messages import SystemPrompt
from ..host.tool_call import ToolResult
from ..store.entries import TurnEnd
from .outcomes import Accept, AskAgain, Block, Event, Outcome, Resend, Stop
from .records import Records

if TYPE_CHECKING:
    from .turn import Turn


@dataclass
class Watched:
    has_reply: bool = False
    has_stop: bool = False


class WatchOnly:
    """Stands in for `Effects`. Any effect that is not defined here does nothing, so a new one is safe by default."""

    def __init__(self, turn: "Turn") -> None:
        self._records, self._watched = Records(turn), turn.for_message(Watched)
        self.keep_setup_fault = self._records.keep_setup_fault

    def __getattr__(self, effect: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None

    def _record_event(self, target: object, text: object, event: Event | None = None) -> None:
        if event and not self._watched.has_stop:
            self._records.record(event)

    warn_model = add_text = add_under_answer = _record_event

    def count_turn(self, end: TurnEnd) -> None:
        if not self._watched.has_stop:
            self._records.count_turn(end)


def record(turn: "Turn", event: Any, outcome: Outcome) -> None:
    """Writes an outcome down instead of carrying it out."""
    records, step, message = Records(turn), turn.for_step(Watched), turn.for_message(Watched)
    match outcome:
        # The safety net sees the same reply again.
        case Accept() | AskAgain() if not step.has_reply:
            step.has_reply = True
            for judged in outcome.replies if isinstance(outcome, Accept) else [outcome.judged]:
                records.record_reply(judged, event.model)
        case Block():
            records.record_blocked(outcome.reason, outcome.case)
        # The turn would not have got any further than its first stop.
        case (Stop() as stop) | Resend(stop=Stop() as stop) if not message.has_stop:
            message.has_stop = True
            records.record(stop.event)


def hide_own_tools(turn: "Turn", event: Any) -> None:
    """Removes our tools from what the model is offered. The host lists them again after an unknown tool."""
    if isinstance(event, Request):
        event.drop_tools(stock.OWN_TOOLS)
    elif isinstance(event, SystemPrompt) or (isinstance(event, ToolResult) and results.says_unknown_tool(event.text)):
        for tool in stock.OWN_TOOLS:
            turn.agent.hide_tool(tool, event)
