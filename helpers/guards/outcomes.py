"""The six ways in which a guard can settle a step. Everything else that it does is a call on `turn.effects`."""

from collections.abc import Callable
from dataclasses import dataclass

from ..cases import Case
from ..core.replies.reply import Reply
from ..core.replies.setup import SetupFault
from ..core.verdict import Refusal, Verdict
from ..core.work.journal import Fate
from ..host.notices import Decision, Notice, Question
from ..store.entries import EventKind


@dataclass(frozen=True)
class JudgedReply:
    """A reply with its verdict, and what else a case file needs to reach that verdict again."""

    reply: Reply
    verdict: Verdict
    proposed: str = ""
    """The utility model's repair, if the verdict rests on one."""
    is_native: bool = False
    is_trusted: bool = False
    """The user has said that the text around the call raises no doubt."""
    is_denied: bool = False
    """The user has denied the call. It goes on to be blocked, so that the model is told in its result."""
    case: Case | None = None
    """The case file of a verdict that does not come from reading the reply."""
    follows: str = ""
    """The start of an answer that was cut off, if this reply came in place of its continuation."""

    @property
    def raw(self) -> str:
        """Returns the text that was judged, which is the reasoning if the call stood there."""
        return self.reply.text if self.reply.text.strip() or isinstance(self.verdict, Refusal) else self.reply.reasoning


@dataclass(frozen=True)
class Event:
    """A row for the dashboard's list of recent events."""

    kind: EventKind
    outcome: str
    note: str
    case: Case | JudgedReply
    counter: str = ""
    tool: str = ""


@dataclass(frozen=True)
class Stop:
    """The turn ends. The notice is shown in place of the model's next reply."""

    notice: str
    event: Event
    is_models_fault: bool = True
    setup_fault: SetupFault | None = None


@dataclass(frozen=True)
class Accept:
    """The reply goes on to its tool.

    There is more than one only for a provider's own function calls. Any of those that are refused are then blocked.
    """

    replies: tuple[JudgedReply, ...]


@dataclass(frozen=True)
class AskAgain:
    """Nothing runs, and the model is told why. With `stop`, the turn ends instead of the next request."""

    judged: JudgedReply
    refusal: Refusal
    stop: Stop | None = None
    decision: Decision | None = None
    """What came of asking the user about the call."""


@dataclass(frozen=True)
class Resend:
    """The request is made again, and the model is not to blame. With `stop`, the turn ends instead."""

    notice: Notice | None = None
    stop: Stop | None = None


@dataclass(frozen=True)
class Block:
    """The tool does not run. The model gets `result` as the tool's result, and the user sees `shown`."""

    result: str
    shown: str
    reason: str
    case: Case | None
    fate: Fate = Fate.BLOCKED
    decision: Decision | None = None
    refusal: Refusal | None = None
    """The verdict, if the call is one of several function calls and was refused."""


@dataclass(frozen=True)
class AskUser:
    """The turn waits for the user. `then` turns the decision into the step's outcome."""

    question: Question
    then: Callable[[Decision], "Outcome | None"]


Outcome = Accept | AskAgain | Resend | Block | Stop | AskUser


def for_verdict(judged: JudgedReply) -> Accept | AskAgain:
    return AskAgain(judged, judged.verdict) if isinstance(judged.verdict, Refusal) else Accept((judged,))
