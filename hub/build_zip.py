"""Build the ZIP that Agent Zero's installer takes, with json_repair inside."""

import shutil
import sys
import tempfile
from pathlib import Path

from helpers import paths
from helpers.admin import vendoring

FOLDERS = ("api", "commands", "docs", "extensions", "helpers", "prompts", "tools", "webui")
FILES = ("plugin.yaml", "default_config.yaml", "hooks.py", "README.md", "CHANGELOG.md", "LICENSE")
VENDOR_FILES = ("vendor/README.md", "vendor/requirements.txt")


def build(target: Path) -> None:
    with tempfile.TemporaryDirectory() as staging:
        plugin = Path(staging, paths.NAME)
        (plugin / "vendor").mkdir(parents=True)
        for name in FOLDERS:
            shutil.copytree(paths.ROOT / name, plugin / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in (*FILES, *VENDOR_FILES):
            shutil.copy(paths.ROOT / name, plugin / name)
        vendoring.install_json_repair(plugin / "vendor")
        print(shutil.make_archive(str(target.with_suffix("")), "zip", staging))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
