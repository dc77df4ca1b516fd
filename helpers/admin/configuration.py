"""Read and save settings, for the config route and the form."""

import json
import shutil
import time
from typing import Any

from .. import paths, settings
from ..host import config, presets
from ..host.secrets import masked_value
from ..settings import form


def global_config(changes: Any) -> dict[str, Any]:
    """Reads the global settings or, given changes, saves them over what is stored."""
    if not isinstance(changes, dict):
        return {"ok": False, "error": "The body must be a JSON object."}
    loaded = config.settings_for()
    if changes:
        if loaded.is_unreadable:
            return {"ok": False, "error": f"Nothing was saved: {loaded.problems[0]}"}
        if problems := settings.load(changes).problems:
            return {"ok": False, "error": "Nothing was saved: " + " ".join(p.partition("; using")[0] for p in problems)}
        config.save_global(settings.merged(loaded.stored, changes))
        loaded = config.settings_for()
    return {
        "ok": True,
        "config": masked_value(loaded.as_dict()),
        "defaults": settings.defaults(),
        "stored_keys": sorted(loaded.stored),
    }


def scoped_config(project: str, profile: str, draft: Any = None) -> dict[str, Any]:
    """Returns a scope's settings, their problems and the layout of the settings form.

    The host would fill the form from the file alone. If a draft is given, it is checked in place of the file.
    """
    if any(mark in name for name in (project, profile) for mark in ("/", "\\", "..", "*")):
        return {"ok": False, "error": "project and profile must be plain names."}
    loaded = config.settings_for(project=project, profile=profile) if draft is None else settings.load(draft)
    rejected = [
        {"key": each.key, **masked_value({"complaint": each.complaint, "given": each.given})}
        for each in loaded.rejected
    ]
    return {
        "ok": True,
        "config": loaded.as_dict(),
        "problems": masked_value(loaded.problems),
        "rejected": rejected,
        "unreadable": loaded.is_unreadable,
        "groups": form.groups(settings.Settings, {"hand_over.preset": _presets(loaded.settings.hand_over.preset)}),
    }


def _presets(chosen: str) -> dict[str, str]:
    """Returns the choices for the preset to hand over to, each with its label.

    The host finds a preset in any letter case, so the chosen one keeps the spelling in which it was saved.
    """
    names = {chosen if name.casefold() == chosen.casefold() else name: name for name in presets.names()}
    return {"": "Nobody", **names} | ({chosen: f"{chosen} (not found)"} if chosen and chosen not in names else {})


def save(new: dict[str, Any], project: str, profile: str) -> None:
    """Stores the settings that differ from the defaults, so that the others follow later releases.

    Raises ValueError for a bad value that is not in the file already. Keeps a copy of a file that could not be read.
    """
    stored, loaded = config.settings_for(project=project, profile=profile), settings.load(new)
    if bad := [each for each in loaded.rejected if each not in stored.rejected]:
        raise ValueError(" ".join(f"{each.key} {each.complaint}." for each in bad))
    file = config.file_of(project, profile)
    if stored.is_unreadable and file.is_file():
        shutil.copy(file, file.with_name(f"{file.name}.unreadable-{time.time_ns()}"))
    file.parent.mkdir(parents=True, exist_ok=True)
    paths.write_whole(file, json.dumps(loaded.without_defaults(), indent=2))
