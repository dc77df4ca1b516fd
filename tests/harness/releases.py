"""ZIPs of the plugin, for the host's installer."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from .checkout import REPO
from .scratch import copy_plugin


def zip_of_commit(commit, folder):
    archive = folder / f"{commit}.zip"
    command = ["git", "-C", REPO, "archive", "--prefix=misformat_guard/", "-o", archive, commit]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"this checkout does not have commit {commit}")
    return str(archive)


def zip_of_checkout(folder, changed=None):
    """`changed` gives the text of files by their names. An empty json_repair spares the install its download."""
    plugin = Path(tempfile.mkdtemp(dir=folder), "misformat_guard")
    copy_plugin(plugin)
    version = (plugin / "vendor/requirements.txt").read_text().partition("==")[2].split()[0]
    for name in ("json_repair", f"json_repair-{version}.dist-info"):
        (plugin / "vendor" / name).mkdir()
    for name, text in (changed or {}).items():
        (plugin / name).write_text(text)
    return shutil.make_archive(str(plugin.parent), "zip", plugin.parent)
