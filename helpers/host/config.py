"""The config file that applies to an agent or a scope."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from helpers import files, plugins, projects

from .. import paths, settings


def settings_for(agent: Any = None, project: str = "", profile: str = "") -> settings.Loaded:
    """Returns the settings that apply to an agent, or to a project and a profile.

    The host finds the file. We read it ourselves, since the host's reader raises on a BOM or a typo.
    """
    if agent is not None:
        project, profile = projects.get_context_project_name(agent.context) or "", agent.config.profile or ""
    found = plugins.find_plugin_asset(paths.NAME, "config.json", project_name=project, agent_profile=profile)
    return _in_file(Path(found["path"]) if found else None)


def problems() -> list[str]:
    """Returns the problems in the config file of every scope, as the files are now."""
    found = plugins.find_plugin_assets("config.json", plugin_name=paths.NAME, project_name="*", agent_profile="*")
    named = [
        f"{os.path.relpath(path, files.get_abs_path())}: {problem}"
        for path in dict.fromkeys(each["path"] for each in found)
        for problem in _in_file(Path(path)).problems
    ]
    return named if file_of("", "").is_file() else [*named, *_in_file(None).problems]


def _in_file(file: Path | None) -> settings.Loaded:
    try:
        data = file.read_bytes() if file else None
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
    """Returns the path at which the host saves a scope's settings."""
    return Path(plugins.determine_plugin_asset_path(paths.NAME, project, profile, "config.json"))


def save_global(config: dict[str, Any]) -> None:
    plugins.save_plugin_config(paths.NAME, "", "", config)
