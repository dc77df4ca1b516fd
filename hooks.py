"""Called by Agent Zero's plugin manager."""

import contextlib
import importlib
import time
from typing import Any

from helpers import modules

_PACKAGE = "usr.plugins.misformat_guard"
_TRIES = 5


def _load(name: str) -> Any:
    """Imports one of our modules, and tries again if that fails.

    When any plugin's files change, as they just have at an install, the host's file watcher forgets all plugins'
    modules from a thread of its own. That breaks an import which is under way, and the host deletes a plugin whose
    install fails.
    """
    for _ in range(_TRIES - 1):
        with contextlib.suppress(KeyError, ImportError):
            return importlib.import_module(f"{_PACKAGE}.helpers.{name}")
        time.sleep(0.2)
    return importlib.import_module(f"{_PACKAGE}.helpers.{name}")


def install(**kwargs: Any) -> None:
    # After a git update the host reloads our hooks but not the modules that they call. This fails only if the file
    # watcher is forgetting them at the same time.
    with contextlib.suppress(KeyError, RuntimeError):
        modules.purge_namespace(_PACKAGE)
    _load("admin.lifecycle").install()


def uninstall(**kwargs: Any) -> None:
    _load("admin.lifecycle").uninstall()


def get_plugin_config(default: Any = None, **kwargs: Any) -> dict[str, Any]:
    """Returns the stored config laid over the defaults.

    The host does not fill in the keys that a config.json leaves out.
    """
    settings = _load("settings")
    return dict(settings.merged(settings.defaults(), default if isinstance(default, dict) else {}))


def save_plugin_config(default: Any = None, project_name: str = "", agent_profile: str = "", **kwargs: Any) -> None:
    """Saves the config, and returns None.

    That keeps the host from writing the file itself, which on a full disk would leave it empty.
    """
    _load("admin.configuration").save(default, project_name, agent_profile)
