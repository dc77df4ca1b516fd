"""Accept or reject what json_repair or the utility model makes of an unreadable reply."""

from dataclasses import replace

from .catalog import Catalog
from .judge import judge
from .reading.fidelity import is_faithful
from .verdict import Call, Cause, Fix, Refusal, Verdict

MAX_CHARACTERS = 64 * 1024


def is_wanted(reply: str, verdict: Verdict) -> bool:
    """No proposer can know what a cut-off, doubled or ambiguous reply meant."""
    return isinstance(verdict, Refusal) and verdict.cause == Cause.UNREADABLE and len(reply) <= MAX_CHARACTERS


def accept(reply: str, proposed: str, source: Fix, catalog: Catalog) -> Call | None:
    call = judge(proposed, catalog, find_loops=False)
    if isinstance(call, Call) and is_faithful(reply, call, catalog):
        # Thoughts are not checked, so they are kept only where the model wrote them.
        notes = {key: note for key, note in call.notes.items() if _stands_in(reply, note)}
        return replace(call, notes=notes, fixes=frozenset({source}), dialect="")
    return None


def _stands_in(reply: str, note: object) -> bool:
    return all(isinstance(part, str) and part in reply for part in (note if isinstance(note, list) else [note]))
