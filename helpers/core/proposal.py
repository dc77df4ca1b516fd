"""Accept or reject what json_repair or the utility model makes of an unreadable reply."""

from typing import Any

from .catalog import Catalog
from .masking import Masked
from .reading.fidelity import is_faithful
from .reading.reply import read
from .verdict import Call, Cause, Fix, Refusal, Verdict

MAX_CHARACTERS = 64 * 1024


def is_wanted(reply: str, verdict: Verdict) -> bool:
    """No proposer can know what a cut-off, doubled or ambiguous reply meant."""
    is_unreadable = isinstance(verdict, Refusal) and verdict.cause == Cause.UNREADABLE and verdict.detail is None
    return is_unreadable and len(reply) <= MAX_CHARACTERS


def ends_in_open_value(reply: str, args: Any) -> bool:
    """Tells whether the reply's last characters are those of a value, with no quote, bracket or fence after them."""
    if isinstance(args, dict | list):
        return any(ends_in_open_value(reply, each) for each in (args.values() if isinstance(args, dict) else args))
    last_line = str(args).strip().rpartition("\n")[2] if type(args) in (str, int, float) else ""
    return bool(last_line) and reply.rstrip().endswith(last_line)


def accept(reply: str, proposed: str, source: Fix, catalog: Catalog, masked: Masked | None = None) -> Call | None:
    """`masked` is what the proposer saw in place of the reply. Fidelity is to the reply as it was sent."""
    call = read(proposed, catalog, trust_text=True)
    if not isinstance(call, Call):
        return None
    for args in masked.restorations(call.args) if masked else [call.args]:
        # Thoughts are not checked, so they are kept only where the model wrote them.
        notes = {key: note for key, note in call.notes.items() if _stands_in(reply, note)}
        if is_faithful(reply, repaired := Call(call.name, args, notes, frozenset({source})), catalog):
            return repaired
    return None


def _stands_in(reply: str, note: object) -> bool:
    return all(isinstance(part, str) and part in reply for part in (note if isinstance(note, list) else [note]))
