"""The counts and events, and their reset."""

from typing import Any

from .. import cases
from ..core.verdict import Cause, Fix
from ..host.secrets import Screen
from ..store import flaws
from ..store.ledger import LEDGER


def stats() -> dict[str, Any]:
    phrases = {str(reason): reason.phrase for reason in (*Fix, *Cause)}
    # A text may have become a secret since it was written down.
    found, screen = LEDGER.snapshot(), Screen()
    found["events"] = screen.fields(found["events"], "model", "tool", "before", "after", "note")
    found["models"] = screen.fields(found["models"], "model")
    rows = [
        {"model": model, "flaw": each["flaw"], "message": each["message"]}
        for model, each in flaws.known().copy().items()
    ]
    found["setup_faults"] = screen.fields(rows, "model", "message")
    return {"ok": True, **found, "phrases": phrases}


def case_file(event: str) -> dict[str, Any]:
    if not (case := cases.from_text(LEDGER.evidence(event))):
        return {"ok": False, "error": "That event has no case file: it is too old or too large."}
    return {"ok": True, "text": cases.to_text(case, Screen().value)}


def reset() -> dict[str, Any]:
    if not LEDGER.reset():
        return {"ok": False, "error": LEDGER.problem}
    for model in list(flaws.known()):
        flaws.keep(model, None)
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}
