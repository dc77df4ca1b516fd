"""Install and uninstall. The plugin works without either having run."""

import json
import shutil
from collections.abc import Callable
from typing import Any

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
    for folder in (paths.SET_ASIDE, paths.STAGED, paths.PREVIOUS):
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
