"""The config file that applies to an agent or a scope."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from helpers import plugins, projects

from .. import paths, settings


def settings_for(agent: Any = None, project: str = "", profile: str = "") -> settings.Loaded:
    """The host finds the file; we read it, since the host's reader raises on a BOM or a typo."""
    if agent is not None:
        project, profile = projects.get_context_project_name(agent.context) or "", agent.config.profile or ""
    found = plugins.find_plugin_asset(paths.NAME, "config.json", project_name=project, agent_profile=profile)
    try:
        data = Path(found["path"]).read_bytes() if found else None
    except OSError as error:
        return settings.unreadable(str(error.strerror))
    loaded = _parsed(data)
    # Whether a prompt file can be read may change while the config does not.
    if loaded.problems or not all((paths.ROOT / name).is_file() for name in settings.prompt_files(loaded.settings)):
        return _parsed.__wrapped__(data)
    return loaded


@lru_cache(maxsize=32)
def _parsed(data: bytes | None) -> settings.Loaded:
    if data is not None:
        return settings.from_file(data)
    # With no file, the host lays its A0_SET_ variables over the defaults.
    found = settings.load(plugins.get_plugin_config(paths.NAME) or {})
    return settings.Loaded(found.settings, found.problems, {})


def file_of(project: str, profile: str) -> Path:
    """Where the host saves a scope's settings."""
    return Path(plugins.determine_plugin_asset_path(paths.NAME, project, profile, "config.json"))


def save_global(config: dict[str, Any]) -> None:
    plugins.save_plugin_config(paths.NAME, "", "", config)
