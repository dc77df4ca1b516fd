"""Install, upgrade and uninstall. The plugin works without any of them having run."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from .. import paths
from ..host import config, internals, plugin
from ..store import health, user_files
from ..store.ledger import LEDGER
from . import vendoring

FORMAT_VERSION = 1
_STATE = paths.ROOT / ".plugin_state.json"


def install() -> None:
    """Takes over the files of a release that was set aside, raises the host's limit, and fetches json_repair.

    A step that fails is reported and skipped, since the host would delete the plugin if this raised.
    """
    # A plugin that is installed already has files of its own, which are newer than any that were set aside.
    has_taken_over = paths.SET_ASIDE.is_dir() and not is_installed() and _attempt(_take_over)
    for step in (_make_folders, _raise_breaker_limit, lambda: vendoring.install_json_repair(paths.VENDOR)):
        _attempt(step)
    if has_taken_over:
        _attempt(lambda: user_files.retire(paths.SET_ASIDE, paths.PREVIOUS))


def upgrade(archive: Path, hosts_installer: Callable[[str], object], reload: Callable[[], object]) -> dict[str, Any]:
    """Replaces this release with the one in a ZIP. If that one does not take over the user's files, this one stays.

    `reload` makes the host forget the code that it has loaded.
    """
    if obstacle := _obstacle_to(archive):
        return {"ok": False, "error": f"Nothing was changed. {obstacle}"}
    LEDGER.flush()
    try:
        paths.ROOT.rename(paths.SET_ASIDE)
    except OSError as error:
        return {"ok": False, "error": f"Nothing was changed. The plugin's folder cannot be renamed: {error.strerror}."}
    failure = "It did not take over your files. It may be older than 1.2.0, or the disk may be full."
    try:
        reload()
        hosts_installer(str(archive))
    except Exception as error:  # The installer runs the other release's code, which may raise anything.
        failure = f"Its install failed with {type(error).__name__}; Agent Zero's console has the details."
    if not paths.SET_ASIDE.exists():
        return {"ok": True, "version": plugin.version()}
    shutil.rmtree(paths.ROOT, ignore_errors=True)
    paths.SET_ASIDE.rename(paths.ROOT)
    reload()
    return {"ok": False, "error": f"The ZIP was not installed, and nothing was changed. {failure}"}


def is_installed() -> bool:
    """Tells whether `install` has run. It has not for a folder that was copied in: the host then calls no hook."""
    return _STATE.is_file()


def uninstall() -> None:
    """Deletes what upgrades have left, and puts the host's limit back unless the user has changed it since."""
    LEDGER.flush()
    breaker = _read_state().get("breaker")
    if breaker and internals.breaker_limit() == breaker["raised_to"]:
        internals.set_breaker_limit(breaker["original"])
    _STATE.unlink(missing_ok=True)
    for folder in (paths.SET_ASIDE, paths.PREVIOUS):
        shutil.rmtree(folder, ignore_errors=True)


def _attempt(step: Callable[[], None]) -> bool:
    try:
        step()
    except (OSError, ValueError, LookupError, TypeError) as error:
        health.failed("install", str(error))
        plugin.say(f"an install step was skipped: {error}")
        return False
    return True


def _take_over() -> None:
    try:
        user_files.copy(paths.SET_ASIDE, paths.ROOT)
    except OSError as error:
        where = f"They are still in usr/plugins/{paths.SET_ASIDE.name}"
        raise OSError(f"Your settings and statistics could not be copied ({error.strerror}). {where}.") from None


def _obstacle_to(archive: Path) -> str:
    """Returns the reason why the plugin cannot be upgraded from this ZIP, or ""."""
    if (paths.ROOT / ".git").exists():
        return "This copy was installed from Git, so upgrade it with git pull."
    if paths.SET_ASIDE.exists():
        return f"An earlier upgrade left the folder usr/plugins/{paths.SET_ASIDE.name}. Move or delete it first."
    try:
        with zipfile.ZipFile(archive) as opened:
            manifests = [name for name in opened.namelist() if Path(name).name == "plugin.yaml"]
            is_ours = {yaml.safe_load(opened.read(name))["name"] for name in manifests} == {paths.NAME}
    except (zipfile.BadZipFile, zlib.error, yaml.YAMLError, RuntimeError, LookupError, TypeError):
        is_ours = False
    return "" if is_ours else "That file is not a ZIP of Misformat Guard."


def _make_folders() -> None:
    paths.STATS.mkdir(exist_ok=True)
    _write_state(_read_state())


def _raise_breaker_limit() -> None:
    settings, limit, state = config.settings_for().settings, internals.breaker_limit(), _read_state()
    floor = settings.consecutive_unusable_floor
    earlier = state.get("breaker") or {"original": limit, "raised_to": limit}
    changed_by_user = earlier["raised_to"] != limit
    if settings.install_overrides_consecutive_floor and limit is not None and limit < floor and not changed_by_user:
        _write_state({**state, "breaker": {"original": earlier["original"], "raised_to": floor}})
        internals.set_breaker_limit(floor)


def _read_state() -> dict[str, Any]:
    try:
        return dict(json.loads(_STATE.read_text("utf-8")))
    except (OSError, ValueError, TypeError):
        return {}


def _write_state(state: dict[str, Any]) -> None:
    paths.write_whole(_STATE, json.dumps({"format_version": FORMAT_VERSION, **state}, indent=2))
