"""Load a hook, or leave it out if the host no longer has a name that our code imports.

The host does not catch an error in a hook's file, so every turn would die of it. This file needs nothing of the host.
"""

import contextlib
import importlib
from collections.abc import Iterator

from ..host.notifications import notify
from ..store import health

_TRIES = 3


@contextlib.contextmanager
def if_host_fits() -> Iterator[None]:
    try:
        _import_guards()
        yield
    except ImportError as error:
        if health.step_aside("import", {}):
            lacking = str(error).partition(" (")[0]
            text = f"Misformat Guard has stepped aside from all of its work, since it could not be loaded: {lacking}."
            health.failed("import", text)
            with contextlib.suppress(ImportError):
                notify(text)


def _import_guards() -> None:
    """Imports what the hooks need. The host's file watcher may break an import, by forgetting our modules during it."""
    for _ in range(_TRIES):
        with contextlib.suppress(KeyError, ImportError):
            for name in ("moments", "pipeline"):
                importlib.import_module(f"..guards.{name}", __package__)
            return
