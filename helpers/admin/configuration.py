"""Read and save settings, for the config route and the form."""

from datetime import UTC, datetime
from typing import Any

from .. import settings
from ..host import config
from ..host.secrets import masked_value
from ..settings import form


def global_config(changes: Any) -> dict[str, Any]:
    """Reads the global settings or, given changes, saves them over what is stored."""
    if not isinstance(changes, dict):
        return {"ok": False, "error": "The body must be a JSON object."}
    loaded, saved = config.settings_for(), {}
    if changes:
        if loaded.problems and not loaded.stored:
            return {"ok": False, "error": f"Nothing was saved: {loaded.problems[0]}"}
        if problems := settings.load(changes).problems:
            return {"ok": False, "error": "Nothing was saved: " + " ".join(p.partition("; using")[0] for p in problems)}
        config.save_global(settings.merged(loaded.stored, changes))
        loaded, saved = config.settings_for(), {"updated": sorted(changes)}
    return {
        "ok": True,
        **saved,
        "config": masked_value(loaded.as_dict()),
        "defaults": settings.defaults(),
        "stored_keys": sorted(loaded.stored),
        "timestamp": datetime.now(UTC).isoformat(),
    }


def scoped_config(project: str, profile: str) -> dict[str, Any]:
    """For the settings form, which the host fills from the file alone."""
    if any(mark in name for name in (project, profile) for mark in ("/", "\\", "..", "*")):
        return {"ok": False, "error": "project and profile must be plain names."}
    loaded = config.settings_for(project=project, profile=profile)
    return {
        "ok": True,
        "config": loaded.as_dict(),
        "problems": masked_value(loaded.problems),
        "groups": form.groups(settings.Settings),
    }
