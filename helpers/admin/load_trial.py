"""A program that loads every file of the release in a folder, as Agent Zero would. It runs in Agent Zero's own folder.

If one cannot be loaded, it prints which as its last line, and exits with 1.
"""

import importlib
import os
import runpy
import sys
import types
from pathlib import Path

_PACKAGE = "usr.plugins.misformat_guard"
_ENTRY_POINTS = ("api", "tools", "extensions")


def _load(folder: Path, file: Path) -> None:
    name = file.relative_to(folder)
    if name.parts[0] == "helpers":
        importlib.import_module(".".join([_PACKAGE, *name.with_suffix("").parts]).removesuffix(".__init__"))
        return
    names = runpy.run_path(str(file), run_name="trial")
    # A hook whose imports fail stays out without an error.
    if name.parts[0] in _ENTRY_POINTS and not any(
        isinstance(each, type) and each.__module__ == "trial" for each in names.values()
    ):
        raise ImportError
    if name.name == "hooks.py":
        names["get_plugin_config"]({})


def main(folder: Path) -> str:
    """Returns what could not be loaded, or ""."""
    sys.path.insert(0, os.getcwd())
    package = sys.modules[_PACKAGE] = types.ModuleType(_PACKAGE)
    package.__path__ = [str(folder)]
    importlib.import_module("agent")
    files = [
        file for part in ("helpers", "commands", *_ENTRY_POINTS) for file in sorted(folder.glob(f"{part}/**/*.py"))
    ]
    for file in [*files, folder / "hooks.py"]:
        try:
            _load(folder, file)
        except BaseException as error:  # The other release's code may raise anything.
            return f"{file.relative_to(folder)} fails with {type(error).__name__}"
    return "" if any(folder.glob("extensions/**/*.py")) else "it has no hooks"


if __name__ == "__main__":
    print(failure := main(Path(sys.argv[1])), flush=True)
    # The host's modules leave threads behind.
    os._exit(bool(failure))
