"""Contain the plugin's own errors: each one is counted, and the host carries on."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

from ..host import config, plugin
from ..host.errors import CONTROL_FLOW
from ..host.secrets import SecretMask
from ..store import health
from ..store.entries import Entry
from ..store.ledger import LEDGER


@contextlib.contextmanager
def contained(place: str, agent: Any = None) -> Iterator[None]:
    """Reports any error in the block to Health, and goes on. The exceptions that steer the host's loop pass."""
    try:
        yield
    except CONTROL_FLOW:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
        # The error's text is added only if it can be masked, and the fault may lie just there.
        with contextlib.suppress(Exception):
            message += f": {SecretMask().text(str(error))[:200]}"
        health.failed(place, message)
        with contextlib.suppress(Exception):
            plugin.say(f"{place} failed and was skipped. {message}")
            if config.settings_for(agent).settings.stats_enabled:
                LEDGER.record(Entry(counters=("errors",)))
