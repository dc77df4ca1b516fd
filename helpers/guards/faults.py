"""Our own faults: each is counted, and the host carries on."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

from ..host import config, plugin
from ..host.errors import CONTROL_FLOW
from ..host.secrets import Screen
from ..store import health
from ..store.entries import Entry
from ..store.ledger import LEDGER


@contextlib.contextmanager
def contained(agent: Any, place: str) -> Iterator[None]:
    try:
        yield
    except CONTROL_FLOW:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
        # The error's text is added only if it can be masked, and the fault may lie just there.
        with contextlib.suppress(Exception):
            message += f": {Screen().text(str(error))[:200]}"
        health.failed(place, message)
        with contextlib.suppress(Exception):
            plugin.say(f"{place} failed and was skipped. {message}")
            if config.settings_for(agent).settings.stats_enabled:
                LEDGER.record(Entry(counters=("errors",)))
