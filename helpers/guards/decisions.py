"""All that a guard can decide. A decision that `ends` its moment is not followed by another guard."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from ..cases import Case
from ..core.ladder import Reply
from ..core.loops.periodic_text import Loop
from ..core.reading import pieces
from ..core.setup import Flaw
from ..core.verdict import Answer, Call, Refusal, Verdict
from ..host.lines import Line, Matter, Ruling
from ..host.stream import Listener
from ..store.entries import EventKind, TurnEnd


class Decision:
    ends: ClassVar[bool] = False


class Ending(Decision):
    ends = True


Decisions = Decision | tuple[Decision, ...] | None


@dataclass(frozen=True)
class Judged:
    """A verdict, and what it rests on."""

    reply: Reply
    verdict: Verdict
    proposed: str = ""
    """By the utility model."""
    is_native: bool = False
    is_trusted: bool = False
    """The user has said that text around the call raises no doubt."""
    case: Case | None = None
    """For a verdict that does not come from reading the reply."""

    @property
    def raw(self) -> str:
        return self.reply.text if self.reply.text.strip() or isinstance(self.verdict, Refusal) else self.reply.reasoning


@dataclass(frozen=True)
class Accept(Decision):
    judged: Judged
    verdict: Call | Answer
    clean: str
    """What history and the tool get."""
    answer: str | None
    host_misreads: bool
    """The host has drawn something else from the raw text."""


@dataclass(frozen=True)
class AcceptNative(Decision):
    calls: tuple[Judged, ...]


@dataclass(frozen=True)
class AskAgain(Ending):
    judged: Judged
    refusal: Refusal
    draft: str
    """What the model is shown of its reply."""
    note: str
    """With a note, the draft and the note are in the next request alone; without, in history."""


@dataclass(frozen=True)
class Resend(Ending):
    """The request is made again, and the model is not to blame."""

    line: Line | None = None


@dataclass(frozen=True)
class Piece:
    """One request for the rest of a cut-off reply. Without a note, `head` is a prefill."""

    number: int
    shown: str
    head: str
    note: str = ""

    def join(self, written: str) -> str | None:
        return (pieces.join if self.note else pieces.join_prefilled)(self.shown, written)


@dataclass(frozen=True)
class Continue(Decision):
    go_on: Callable[[Callable[[Piece], Awaitable[str | None]]], Awaitable[Accept | AskAgain]]
    """Is given the means to ask. None comes back for a piece that ran away."""
    otherwise: Accept | AskAgain


@dataclass(frozen=True)
class Propose(Decision):
    system: str
    message: str
    then: Callable[[str], Awaitable[Accept | AskAgain | None]]
    otherwise: Accept | AskAgain


@dataclass(frozen=True)
class AskUser(Decision):
    matter: Matter
    then: Callable[[Ruling], Decisions]


@dataclass(frozen=True)
class Record(Decision):
    kind: EventKind
    outcome: str
    note: str
    case: Case | Judged
    counter: str = ""
    tool: str = ""


@dataclass(frozen=True)
class Block(Ending):
    """The tool does not run, and the model gets `result`."""

    result: str
    shown: str
    reason: str
    case: Case | None
    by_user: bool = False


@dataclass(frozen=True)
class Warn(Decision):
    text: str
    line: Line
    record: Record | None = None


@dataclass(frozen=True)
class Stop(Ending):
    """The turn ends with this notice, in place of the next request."""

    notice: str
    record: Record
    is_models_fault: bool = True
    flaw: Flaw | None = None


@dataclass(frozen=True)
class HandOver(Ending):
    """The next requests go to another preset."""

    preset: str
    why: str
    record: Record
    averted: Stop | None


@dataclass(frozen=True)
class HandBack(Decision):
    line: Line
    has_failed: bool = False


@dataclass(frozen=True)
class UseModel(Decision):
    model: Any


@dataclass(frozen=True)
class KeepFlaw(Decision):
    """Beside its model on the dashboard. None says that it is mended."""

    model: str
    flaw: dict[str, Any] | None


@dataclass(frozen=True)
class FailRun(Decision):
    reason: str


@dataclass(frozen=True)
class Notify(Decision):
    text: str


@dataclass(frozen=True)
class SayInstead(Ending):
    """The model is not asked. The text stands as its answer."""

    text: str


@dataclass(frozen=True)
class EndTurn(Ending):
    answer: str


@dataclass(frozen=True)
class Fail(Ending):
    """The turn ends at once, as at the host's own breaker."""

    line: Line


@dataclass(frozen=True)
class Listen(Decision):
    listener: Listener


@dataclass(frozen=True)
class Add(Decision):
    """To the system prompt, the end of a request or the start of a tool's result."""

    text: str
    draft: str = ""


@dataclass(frozen=True)
class HoldTo(Decision):
    schema: dict[str, Any]


@dataclass(frozen=True)
class Rewrite(Decision):
    text: str


@dataclass(frozen=True)
class Redraw(Decision):
    accepted: Accept
    details: str
    in_full: bool


@dataclass(frozen=True)
class Tell(Decision):
    line: Line


@dataclass(frozen=True)
class Remember(Decision):
    """With the saved chat."""

    key: str
    value: Any


@dataclass(frozen=True)
class Count(Decision):
    counter: str


@dataclass(frozen=True)
class CountTurn(Decision):
    end: TurnEnd


@dataclass(frozen=True)
class Incident(Decision):
    tool: str
    place: str
    loop: Loop
    text: str
    outcome: str


@dataclass(frozen=True)
class Settle(Decision):
    """The step's next call reaches its tool, or the host holds it back."""

    held_back: str = ""


class AllowRepeat(Decision):
    """The host does not run a reply that equals the one before it."""


class ResetBreaker(Decision):
    pass


class ReadToEnd(Decision):
    pass


class CloseStream(Decision):
    pass
