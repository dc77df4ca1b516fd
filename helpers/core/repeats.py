"""The released name of `loops.repeated_calls`."""

from .loops.effects import is_poll
from .loops.progress import Attempt, Kind, Limit
from .loops.repeated_calls import (
    LIMITS,
    MAX_CYCLE,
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
