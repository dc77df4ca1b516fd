"""Accepts or rejects a proposed repair of an unreadable reply.

A proposer is json_repair or the utility model. Either may invent or drop content, so its proposal counts only if it
passes the fidelity check in `reading/fidelity.py`, which compares it with the reply.
"""

from typing import Any

from ..catalog import Catalog
from ..verdict import Call, Cause, Fix, Refusal, Verdict
from .fidelity import is_faithful
from .masking import Masked
from .reading import read

MAX_CHARACTERS = 64 * 1024


def is_wanted(reply: str, verdict: Verdict) -> bool:
    """Tells whether a proposer should be asked to repair the reply.

    Only an unreadable reply qualifies: no proposer can know what a cut-off, doubled or ambiguous one meant.
    """
    is_unreadable = isinstance(verdict, Refusal) and verdict.cause == Cause.UNREADABLE and verdict.detail is None
    return is_unreadable and len(reply) <= MAX_CHARACTERS


def ends_in_open_value(reply: str, args: Any) -> bool:
    """Tells whether the reply's last characters are those of a value, with no quote, bracket or fence after them."""
    if isinstance(args, dict | list):
        return any(ends_in_open_value(reply, each) for each in (args.values() if isinstance(args, dict) else args))
    last_line = str(args).strip().rpartition("\n")[2] if type(args) in (str, int, float) else ""
    return bool(last_line) and reply.rstrip().endswith(last_line)


def accept(reply: str, proposed: str, source: Fix, catalog: Catalog, masked: Masked | None = None) -> Call | None:
    """Returns the call in a proposed repair if it passes the fidelity check, and None otherwise.

    `masked` is what the proposer saw in place of the reply. The check is against the reply as it was sent.
    """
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
