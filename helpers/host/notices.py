"""What the user is told or asked, as plain values."""

from dataclasses import dataclass

from ..core.verdict import Described


@dataclass(frozen=True)
class Notice:
    title: str
    """The outcome, in the 60 characters that the host shows of a closed step."""
    text: str


@dataclass(frozen=True)
class Question:
    """What the user is asked about, with secrets masked."""

    title: str
    what: str
    subject: str
    """The file or the command."""
    preview: str
    preview_label: str = "Show how it ends"

    def notice(self, title: str) -> Notice:
        return Notice(title, f"{title}. {self.what}.\n{self.subject}".strip())


class Decision(Described):
    """Whether a call in question may run, and who or what decided that."""

    ALLOWED = "allowed", "Runs this once: you allowed it"
    WARNED = "warned", "Runs all the same: the call looks like a loop"
    DENIED = "denied", "Not run: you denied it"
    TIMED_OUT = "timed_out", "Not run: no answer in time"
    NOBODY = "nobody", "Not run: no page was open to ask you"
    WROTE = "user_wrote", "Not run: you wrote a new message"
    REFUSED = "refused", "Not run: the call looks like a loop"

    @property
    def runs(self) -> bool:
        return self in (Decision.ALLOWED, Decision.WARNED)

    @property
    def reason(self) -> str:
        return self.phrase.partition(": ")[2]

    @property
    def is_users(self) -> bool:
        """Tells whether the user kept the call from running, by denying it or by writing a new message."""
        return self in (Decision.DENIED, Decision.WROTE)
