"""The counts and events, and their reset."""

from typing import Any

from .. import cases, paths
from ..core.verdict import Cause, Fix
from ..guards import new_secrets
from ..host import config
from ..host.chat import Chat
from ..host.secrets import SecretMask
from ..store import incidents, setup_faults, summary
from ..store.ledger import LEDGER
from ..store.masking import masked
from . import advice


def stats() -> dict[str, Any]:
    phrases = {str(reason): reason.phrase for reason in (*Fix, *Cause)}
    mask = SecretMask()
    new_secrets.mask_stored_texts(mask)
    found, known = LEDGER.snapshot(), setup_faults.known().copy()
    # The texts are masked here too, since on a full disk the stored ones could not be rewritten.
    found["events"] = [masked(each, mask.value) for each in found["events"]]
    faults = [{"model": model, "flaw": each["flaw"], "message": each["message"]} for model, each in known.items()]
    found["setup_faults"] = [masked(each, mask.value) for each in faults]
    found["models"] = [masked(each, mask.value) for each in _advised(found["models"], known, mask)]
    found["watched"]["models"] = [masked(each | {"advice": None}, mask.value) for each in found["watched"]["models"]]
    # An upgrade that could not copy the earlier counts leaves them there, and the page must say why they are missing.
    found["set_aside"] = paths.SET_ASIDE.name if paths.SET_ASIDE.exists() else ""
    chats = filter(None, map(Chat.find, {event["chat"] for event in found["events"]}))
    return {"ok": True, **found, "phrases": phrases, "chats": {chat.id: mask.title(chat.name) for chat in chats}}


def _advised(rows: list[dict[str, Any]], known: dict[str, Any], mask: SecretMask) -> list[dict[str, Any]]:
    """Adds advice to each model's row.

    A model with a fault of its set-up may have no counts, and then gets a blank row.
    """
    settings, counted = config.settings_for().settings, {row["model"] for row in rows}
    rows = [*(summary.blank_model(name) for name in known if name not in counted), *rows]
    faults = {name: mask.text(each["message"]) for name, each in known.items()}
    return [row | {"advice": advice.for_model(row, faults.get(row["model"], ""), settings)} for row in rows]


def case_file(event: str) -> dict[str, Any]:
    if not (case := cases.from_text(LEDGER.evidence(event))):
        return {"ok": False, "error": "That event has no case file: it is too old or too large."}
    return {"ok": True, "text": cases.to_text(case, SecretMask().value)}


def reset_counts() -> dict[str, Any]:
    """Sets the counts to zero. The events and incidents are the user's, and only the user may delete them."""
    if not LEDGER.reset_counts():
        return {"ok": False, "error": LEDGER.problem}
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}


def reset() -> dict[str, Any]:
    if not LEDGER.reset():
        return {"ok": False, "error": LEDGER.problem}
    incidents.clear()
    for model in list(setup_faults.known()):
        setup_faults.keep(model, None)
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}
