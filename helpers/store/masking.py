"""The one masking of all that is stored: events, incidents, and faults of a model's set-up."""

from collections.abc import Callable, Mapping
from typing import Any

from .. import cases
from .entries import clip, tail

Mask = Callable[[Any], Any]
"""Replaces the secrets in a text, or in every text inside a JSON value."""

_NAMES, _TEXTS = ("model", "tool", "place"), ("note", "message", "before", "after")
"""The fields that hold free text. A secret that is an ordinary word must not change the others, which programs read."""
_MAX_NAME, _MAX_TAIL = 120, 800


def masked(record: Mapping[str, Any], mask: Mask, is_new: bool = False) -> dict[str, Any]:
    """Returns the record with its secrets masked. The texts of a new one are then cut to size, and never before."""
    found = {key: mask(value) if key in (*_NAMES, *_TEXTS, "tail") else value for key, value in record.items()}
    if is_new:
        found |= {key: found[key][:_MAX_NAME] for key in _NAMES if key in found}
        found |= {key: clip(found[key]) for key in _TEXTS if key in found}
    if "tail" in found and (is_new or found["tail"] != record["tail"]):
        # In a stored text that loops, the first word may be the end of another copy of the secret.
        found["tail"] = tail(found["tail"], _MAX_TAIL if is_new else len(found["tail"]) - 1)
    case = record.get("evidence")
    if case and isinstance(case, str) and mask(case) != case:
        case = cases.from_text(case)
    return found | {"evidence": cases.to_text(case, mask)} if isinstance(case, dict) else found
