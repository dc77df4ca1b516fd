"""The secrets that the host knows."""

from collections.abc import Mapping
from typing import Any

from helpers.secrets import get_secrets_manager

from ..core import masking
from ..core.verdict import encodable


def load(context: Any = None) -> Mapping[str, str]:
    return dict(get_secrets_manager(context).load_secrets())


def masked(text: str, context: Any = None) -> str:
    return encodable(masking.mask(text, load(context)))


def masked_value(value: Any, context: Any = None) -> Any:
    """Every text inside a JSON value."""
    if isinstance(value, dict):
        return {masked_value(key, context): masked_value(item, context) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked_value(item, context) for item in value]
    return masked(value, context) if isinstance(value, str) else value
