"""Replace this release with the one in a ZIP. Until the new one is ready in a folder of its own, nothing is changed."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import yaml

from .. import paths
from ..host import chat, plugin
from ..store import user_files
from ..store.ledger import LEDGER

_LOAD_SECONDS = 180


class _Obstacle(Exception):
    pass


def upgrade(archive: Path) -> dict[str, Any]:
    shutil.rmtree(paths.STAGED, ignore_errors=True)
    try:
        _check_can_upgrade()
        _unpack(archive)
        _check_loads()
        _check_can_upgrade()
        LEDGER.flush()
        user_files.copy(paths.ROOT, paths.STAGED)
        _swap()
    except (_Obstacle, OSError) as error:
        shutil.rmtree(paths.STAGED, ignore_errors=True)
        plugin.wait_for_file_watcher()
        why = f"A folder could not be written: {error.strerror}." if isinstance(error, OSError) else error
        return {"ok": False, "error": f"Nothing was changed. {why}"}
    try:
        plugin.reload_and_install()
    except Exception as error:  # The other release's code may raise anything.
        _swap_back()
        plugin.reload_and_install()
        return {"ok": False, "error": f"Nothing was changed. Its install failed with {type(error).__name__}."}
    user_files.delete_data(paths.PREVIOUS)
    return {"ok": True, "version": plugin.version()}


def _check_can_upgrade() -> None:
    if (paths.ROOT / ".git").exists():
        raise _Obstacle("This copy was installed from Git, so upgrade it with git pull.")
    if paths.SET_ASIDE.exists():
        raise _Obstacle(
            f"An earlier upgrade left the folder usr/plugins/{paths.SET_ASIDE.name}. Move or delete it first."
        )
    if chat.is_any_running():
        raise _Obstacle("A chat is still working. Upgrade when it has finished.")


def _unpack(archive: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(folder)
            [manifest] = Path(folder).rglob("plugin.yaml")
            is_ours = yaml.safe_load(manifest.read_bytes())["name"] == paths.NAME
        except (zipfile.BadZipFile, zlib.error, yaml.YAMLError, RuntimeError, ValueError, LookupError, TypeError):
            is_ours = False
        if not is_ours:
            raise _Obstacle("That file is not a ZIP of Misformat Guard.")
        shutil.copytree(manifest.parent, paths.STAGED)


def _check_loads() -> None:
    """Loads the new code in a process of its own, where a failure cannot harm the running one."""
    command = [sys.executable, "-B", "-P", str(paths.ROOT / "helpers/admin/load_trial.py"), str(paths.STAGED)]
    try:
        done = subprocess.run(
            command, cwd=paths.ROOT.parents[2], capture_output=True, timeout=_LOAD_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise _Obstacle("The code in that ZIP took too long to load.") from None
    if done.returncode:
        cause = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
        raise _Obstacle(f"The code in that ZIP cannot be loaded: {cause}.")


def _swap() -> None:
    shutil.rmtree(paths.PREVIOUS, ignore_errors=True)
    paths.ROOT.rename(paths.PREVIOUS)
    try:
        paths.STAGED.rename(paths.ROOT)
    except OSError:
        paths.PREVIOUS.rename(paths.ROOT)
        raise


def _swap_back() -> None:
    paths.ROOT.rename(paths.STAGED)
    paths.PREVIOUS.rename(paths.ROOT)
    shutil.rmtree(paths.STAGED, ignore_errors=True)
