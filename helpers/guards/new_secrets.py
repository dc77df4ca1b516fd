"""A text may become a secret after we have stored it. Then our files are masked again."""

import threading

from .. import cases
from ..host.secrets import Screen
from ..store import flaws, incidents
from ..store.ledger import LEDGER
from .faults import contained
from .turn import Turn

_lock = threading.Lock()
_masked: set[str] = set()
"""The secrets that our files are known not to hold. Kept in memory only, so each start checks the files once."""


def check(turn: Turn, event: None) -> None:
    """Works in a thread of its own, so that no request waits for it."""
    if not _lock.locked() and turn.screen.known != _masked:
        threading.Thread(target=mask_stored_texts, args=[turn.screen], name="misformat-guard-masking").start()


def mask_stored_texts(screen: Screen) -> None:
    def mask_case(text: str) -> str:
        case = cases.from_text(text) if screen.text(text) != text else None
        return cases.to_text(case, screen.value) if case else text

    with _lock, contained(None, "new_secrets"):
        if screen.known != _masked:
            incidents.mask_again(screen.text)
            flaws.mask_again(screen.text)
            _masked.clear()
            if LEDGER.mask_again(screen.text, mask_case):
                _masked.update(screen.known)
