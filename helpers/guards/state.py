"""What the guards remember. The host keeps it, so it outlives a reload of our modules."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any, TypeVar

from ..core.catalog import Catalog
from ..core.loops.repeated_calls import Tracker
from ..core.verdict import Answer, Call, Refusal
from ..host.page import Line
from ..settings import Settings

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from .replies.stream import Stream

State = TypeVar("State", bound="DataclassInstance")


class StopKind(StrEnum):
    """Also the name of its prompt."""

    UNUSABLE = "unusable"
    REPEAT = "repeat"
    BUDGET = "budget"


@dataclass(frozen=True)
class Stop:
    kind: StopKind
    details: dict[str, object]
    """The values for its prompt."""
    advice: str = ""
    """The name of a prompt to add to it."""


@dataclass
class PendingRetry:
    """From a refusal until a reply is accepted."""

    refusal: Refusal
    number: int
    was_native: bool
    draft: str = ""
    note: str = ""
    """With a note, the draft and the note are in the next request alone; without, in history."""
    messages: list[Any] = field(default_factory=list)
    """What the refusal put into history."""


@dataclass
class Monologue:
    """From one user message to the end of the agent's work on it."""

    last_reply: str = ""
    retry: PendingRetry | None = None
    partial_answer: str = ""
    """The longest answer that was refused since the last good reply."""
    cut_unanswered: bool = False
    """We ended a stream, and no refusal followed."""
    misformats_in_a_row: int = 0
    unusable_in_a_row: int = 0
    unusable_iteration: int = -2
    utility_calls: int = 0
    utility_calls_in_a_row: int = 0
    repeats: Tracker = field(default_factory=Tracker)
    last_steps: list["PendingCall"] = field(default_factory=list)
    last_delegated: bool = False
    made_answer: bool = False
    """The last reply that was accepted became an answer only through us."""
    looping_answer_refused: bool = False
    last_blocked: bool = False
    schema_failure: tuple[str, bool] | None = None
    """The model whose request with a schema has just failed, and whether the schema may be the cause."""
    told_of_budget: bool = False
    warning: str = ""
    """For the model, before its next reply."""
    warning_line: Line | None = None
    """What the user is told of that warning."""
    watches_for_cancel: bool = False
    stop: Stop | None = None
    """Ends the turn in place of the next model call."""

    @property
    def last_refusal(self) -> Refusal | None:
        return self.retry.refusal if self.retry else None


@dataclass(frozen=True)
class Accepted:
    """A reply that goes on to run."""

    raw: str
    clean: str
    note: str
    answer: str | None
    is_redrawn: bool = False
    ends_turn: bool = False
    left_calls_out: bool = False


@dataclass(frozen=True)
class PendingCall:
    tool: str
    args: dict[str, Any]


@dataclass(frozen=True)
class ReadCall:
    """In the ledger, and not yet at its tool."""

    id: str
    raw: str
    verdict: Call | Answer


@dataclass
class Step:
    """One model call, and the tool that it leads to."""

    settings: Settings
    tools: Catalog | None = None
    stream: "Stream | None" = None
    model: str = ""
    tokens: int = 0
    """Of the step's own request, without continuations."""
    read_calls: list[ReadCall] = field(default_factory=list)
    is_native: bool = False
    """The reply was a provider's own function call."""
    was_spared: bool = False
    may_hold: bool = False
    held_model: str = ""
    """The model to which this step's request went with a schema."""
    accepted: Accepted | None = None
    refusal: Refusal | None = None
    stop_notice: str | None = None
    """Shown in place of this step's reply."""
    call: PendingCall | None = None
    call_refused: bool = False
    subordinate_stopped: bool = False


def revived(kind: type[State], kept: Any) -> State:
    """State from before a reload is of a class that is gone, and may lack the fields of a newer release."""
    if type(kept) is kind:
        return kept
    return kind(**{each.name: getattr(kept, each.name) for each in fields(kind) if hasattr(kept, each.name)})
