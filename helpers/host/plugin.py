"""Our place among the host's plugins, and its console."""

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
