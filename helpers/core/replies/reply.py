"""A model's reply, with what the chat knows that bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..verdict import Call, Cause, Refusal, Verdict, fingerprint
from ..work import facts
from ..work.edits.checks import CutWrite
from ..work.edits.listings import Listing
from ..work.journal import Author, Journal
from .calls.shape import same_call


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str = ""
    cut_off: bool = False
    """Whether the host reported that the reply was ended from outside, as by its token limit."""
    is_filtered: bool | None = False
    """Whether it was the provider's content filter that ended it. None if the host does not say which it was."""
    answers: Refusal | None = None
    """The refusal of the reply before this one."""
    cuts: tuple[str, ...] = ()
    """What had been received at each cut, if the model was asked to go on."""
    earlier: Sequence[str] = ()
    """The tool results and the user's messages that the model has been shown."""
    narrates: bool = False
    """Whether the model has confirmed, in this chat, a call that it had introduced with words."""
    host_asks_again: bool = False
    """Whether the host, left alone, would ask again after plain text. Ending the turn there would be worse."""
    listings: Sequence[Listing] = ()
    """What the editor has shown of the files that the reply names."""
    was_told_of_several: bool = False
    """Whether a reply in this chat was already refused for holding several calls, so that asking again is no cure."""
    has_run: Sequence[str] = ()
    """The hash of each program that has run in this chat, if the model narrates."""
    named: Sequence[str] = ()
    """The faults that the model has been asked about, each as its `Refusal.fact`."""
    cut_writes: Sequence[CutWrite] = ()

    def repeats(self, call: Call) -> bool:
        """Tells whether the call is the one that was refused in the reply before this one."""
        return bool(self.answers and self.answers.call and same_call(self.answers.call, call))

    def with_facts_of(self, journal: Journal, author: Author) -> "Reply":
        """Returns the reply with what the journal knows."""
        return replace(
            self,
            listings=facts.listings_named_in(self.text, journal),
            was_told_of_several=facts.was_refused_for(Cause.SEVERAL, journal),
            has_run=sorted(map(fingerprint, facts.programs_run(journal))) if self.narrates else (),
            named=facts.faults_named(journal, author),
            cut_writes=facts.cut_writes(journal, author),
        )


def is_cut_off(verdict: Verdict) -> bool:
    """Tells whether the reply was refused only for being cut off, so that the model may yet go on with it."""
    return isinstance(verdict, Refusal) and verdict.cause == Cause.CUT_OFF and verdict.detail is None
