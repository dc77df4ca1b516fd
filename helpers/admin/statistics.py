"""The counts and events, and their reset."""

from typing import Any

from ..core.verdict import Cause, Fix
from ..store.ledger import LEDGER


def stats() -> dict[str, Any]:
    phrases = {str(reason): reason.phrase for reason in (*Fix, *Cause)}
    return {"ok": True, **LEDGER.snapshot(), "phrases": phrases}


def reset() -> dict[str, Any]:
    if not LEDGER.reset():
        return {"ok": False, "error": LEDGER.problem}
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}
