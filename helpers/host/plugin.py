"""Our place among the host's plugins, and its console."""

import sys
import time
import types
from typing import Any

from helpers.print_style import PrintStyle

from helpers import plugins

from .. import paths

_RIVAL_PLUGINS = ("context_doctor",)
"""Other plugins that repair replies.

The `_context_doctor` that later hosts bundle is not listed, since they rely on it.
"""


def say(message: str) -> None:
    PrintStyle(font_color="orange").print(f"Misformat Guard: {message}")


def version() -> str:
    return str(plugins.get_plugin_meta(paths.NAME).version)


def is_toggled_on(agent: Any = None) -> bool:
    return paths.NAME in plugins.get_enabled_plugins(agent)


def rival_plugins() -> list[str]:
    return [name for name in plugins.get_enabled_plugins(None) if name in _RIVAL_PLUGINS]


def reload_and_install() -> None:
    """Makes the host forget the code that it has loaded, and call the install hook of the code that is there now."""
    wait_for_file_watcher()
    plugins.after_plugin_change([paths.NAME], python_change=True)
    plugins.call_plugin_hook(paths.NAME, "install")


def wait_for_file_watcher() -> None:
    """Returns once the host's file watcher has been quiet for a second, or after half a minute.

    Some time after files have changed it forgets all plugins' modules, which breaks any import that is under way.
    """
    marker = f"usr.plugins.{paths.NAME}.not_forgotten"
    for _ in range(30):
        sys.modules[marker] = types.ModuleType(marker)
        time.sleep(1)
        if sys.modules.pop(marker, None):
            return
