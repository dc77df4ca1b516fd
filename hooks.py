"""Called by Agent Zero's plugin manager."""

from typing import Any

from helpers import modules


def install(**kwargs: Any) -> None:
    # After a git update the host reloads our hooks but not the modules that they call.
    modules.purge_namespace("usr.plugins.misformat_guard")
    from usr.plugins.misformat_guard.helpers.admin import lifecycle

    lifecycle.install()


def uninstall(**kwargs: Any) -> None:
    from usr.plugins.misformat_guard.helpers.admin import lifecycle

    lifecycle.uninstall()


def get_plugin_config(default: Any = None, **kwargs: Any) -> dict[str, Any]:
    """Returns the stored config laid over the defaults.

    The host does not fill in the keys that a config.json leaves out.
    """
    from usr.plugins.misformat_guard.helpers import settings

    return settings.merged(settings.defaults(), default if isinstance(default, dict) else {})


def save_plugin_config(default: Any = None, project_name: str = "", agent_profile: str = "", **kwargs: Any) -> None:
    """Saves the config, and returns None.

    That keeps the host from writing the file itself, which on a full disk would leave it empty.
    """
    from usr.plugins.misformat_guard.helpers.admin import configuration

    configuration.save(default, project_name, agent_profile)
