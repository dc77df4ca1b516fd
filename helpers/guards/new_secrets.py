"""A text may become a secret after we have stored it. Then our files are masked again."""

import threading

from ..host.secrets import SecretMask
from ..store import incidents, setup_faults
from ..store.ledger import LEDGER
from .faults import contained
from .turn import Turn

_lock = threading.Lock()
_masked: set[str] = set()
"""The secrets that our files are known not to hold. Kept in memory only, so each start checks the files once."""


def check(turn: Turn, event: None) -> None:
    """Masks the files again if the secrets have changed. It works in a thread, so that no request waits for it."""
    if not _lock.locked() and turn.mask.known != _masked:
        threading.Thread(target=mask_stored_texts, args=[turn.mask], name="misformat-guard-masking").start()


def mask_stored_texts(mask: SecretMask) -> None:
    with _lock, contained("new_secrets"):
        if mask.known != _masked:
            incidents.mask_again(mask.value)
            setup_faults.mask_again(mask.value)
            _masked.clear()
            if LEDGER.mask_again(mask.value):
                _masked.update(mask.known)
