"""The counts and events, and their reset."""

from typing import Any

from ..core.verdict import Cause, Fix
from ..host.secrets import Screen
from ..store.ledger import LEDGER


def stats() -> dict[str, Any]:
    phrases = {str(reason): reason.phrase for reason in (*Fix, *Cause)}
    # A text may have become a secret since it was written down.
    found, screen = LEDGER.snapshot(), Screen()
    found["events"] = screen.fields(found["events"], "model", "tool", "before", "after", "note")
    found["models"] = screen.fields(found["models"], "model")
    return {"ok": True, **found, "phrases": phrases}


def reset() -> dict[str, Any]:
    if not LEDGER.reset():
        return {"ok": False, "error": LEDGER.problem}
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}
