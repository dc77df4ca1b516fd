"""All that a guard can do without settling the step. Under `watch_only`, `watching.WatchOnly` takes its place."""

import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..host import notifications, run
from ..host.chat_model import Request
from ..host.errors import HandledException
from ..host.history import History
from ..host.messages import NewMessage, SystemPrompt
from ..host.model_call import ModelCall
from ..host.notices import Notice
from ..host.page import Page, ShownNotice
from ..host.patched_file import PatchedFile
from ..host.stream import Listener, Stream
from ..host.tool_call import Dispatch, ToolCall, ToolResult
from .faults import contained
from .outcomes import Event
from .records import Records

if TYPE_CHECKING:
    from .turn import Turn


class Effects(Records):
    def __init__(self, turn: "Turn") -> None:
        super().__init__(turn)
        self._page, self._history = Page(turn.agent.raw), History(turn.agent.raw)

    def warn_user(self, notice: Notice) -> None:
        self._page.warn(notice)

    def tell_user(self, notice: Notice) -> ShownNotice:
        return self._page.tell(notice)

    def notify_user(self, text: str) -> None:
        """Sends a notification, which reaches a user who is not looking at this chat."""
        notifications.notify(text)

    def warn_model(self, text: str, notice: Notice, event: Event | None = None) -> None:
        """Adds a warning to history. The user sees the notice, in place of any half answer."""
        shared_id = str(uuid.uuid4())
        self._page.withdraw_bubble()
        self._page.warn(notice, shared_id)
        self._history.add_warning(text, shared_id)
        if event:
            self.record(event)

    def add_text(self, target: SystemPrompt | ToolResult, text: str, event: Event | None = None) -> None:
        """Adds text to the end of the system prompt, or to the start of a tool's result."""
        target.add(text)
        if event:
            self.record(event)

    def add_after(self, result: ToolResult, note: str) -> None:
        result.append(f"\n\n{note}")

    def add_under_answer(self, answer: ToolResult | Dispatch | None, line: str, event: Event) -> None:
        """Shows a line under the answer, and adds it to the text that is returned if that is given."""
        if answer:
            answer.append(f"\n\n{line}")
        if not self._turn.superiors:
            self._page.add_under_answer(line)
        self.record(event)

    def set_arguments(self, call: ToolCall, args: dict[str, Any]) -> None:
        call.args.update(args)

    def prepare_patch(self, patch: dict[str, Any]) -> PatchedFile | None:
        """Returns the file, so that what the editor loses of it can be put back."""
        return PatchedFile(patch)

    def rewrite(self, target: NewMessage | Dispatch, text: str) -> None:
        target.rewrite(text)

    def add_to_request(self, call: ModelCall, note: str, draft: str = "") -> None:
        """Ends this one request with a reply of the model's, if given, and a note. History keeps neither."""
        call.extend(draft, note)
        self._history.replay_next()

    def hold_to_schema(self, request: Request, schema: dict[str, Any]) -> None:
        request.hold_to(schema)

    def listen(self, call: ModelCall, listener: Listener, on_text: Callable[[str], None]) -> Stream | None:
        """Puts our reader between the model's stream and the host."""
        self._history.replay_if_due()
        return Stream(self._turn.agent, call, listener, on_text, lambda: contained("stream", self._turn.agent.raw))

    def allow_repeat(self) -> None:
        """Lets this reply run even if it equals the one before it, which the host would refuse."""
        self._history.allow_repeat()

    def reset_breaker(self, before_warning: bool = True) -> None:
        """Keeps this step from counting towards the host's limit on unusable replies."""
        self._history.reset_breaker(before_warning)

    def change_model(self) -> None:
        """Makes the next request send the whole history, since another provider has not seen it."""
        self._history.replay_next()

    def save_in_chat(self, key: str, value: Any) -> None:
        """Stores a value in the chat, so that it survives a restart."""
        self._turn.chat.save(key, value)

    def end_turn(self, dispatch: Dispatch, answer: str) -> None:
        """Ends the turn with this answer, without running a tool."""
        dispatch.end_turn(answer)
        self._page.set_bubble(answer, finished=True)

    def end_turn_with_error(self, notice: Notice) -> None:
        """Ends the turn at once, as the host's own breaker does."""
        self._page.warn(notice)
        raise HandledException(notice.text)

    def fail_run(self, end: run.RunEnd, reason: str) -> None:
        """Tells the program that started this run that it has failed."""
        end.fail(reason)
