"""The released name of `loops.repeated_calls`."""

from .calls.stock import is_poll
from .loops.repeated_calls import (
    LIMITS,
    MAX_CYCLE,
    Attempt,
    Kind,
    Limit,
    Repeat,
    Tracker,
    fingerprint,
    result_digest,
)

__all__ = [
    "LIMITS",
    "MAX_CYCLE",
    "Attempt",
    "Kind",
    "Limit",
    "Repeat",
    "Tracker",
    "fingerprint",
    "is_poll",
    "result_digest",
]
