"""Carry the user's files from the folder of an earlier release into this one's.

The host installs a ZIP only where no folder has the plugin's name, and its uninstall deletes the settings of every
scope. So an upgrade renames the folder instead. The settings of projects and agents are elsewhere, and stay there.
"""

import shutil
from pathlib import Path

from .. import paths

_DATA = ("config.json", "config.json.unreadable-*", ".toggle-*", "stats/**/*", ".plugin_state.json")
"""The last of these marks an install as finished, so a copy that is interrupted can be made again."""
_PROMPTS = ("*.md", "*.txt", "prompts/**/*")
"""Where a user may have put a file for `quote_rules_path` or `cascade.system_prompt_path`."""


def copy(old: Path, new: Path) -> None:
    """Copies the settings, the statistics, and the prompt files that the user added."""
    added = [
        name
        for name in _files(old, _PROMPTS)
        if not (new / name).exists() and not name.name.startswith(f"fw.{paths.NAME}.")
    ]
    for name in (*added, *_files(old, _DATA)):
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old / name, new / name)


def retire(old: Path, kept_as: Path) -> None:
    """Keeps the earlier folder under another name, in case the user edited any of its files."""
    shutil.rmtree(kept_as, ignore_errors=True)
    old.rename(kept_as)
    delete_data(kept_as)


def delete_data(folder: Path) -> None:
    """Deletes an earlier folder's data, since Reset and the masking of new secrets would not reach a second copy."""
    for name in _files(folder, _DATA):
        (folder / name).unlink()


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [file.relative_to(folder) for pattern in patterns for file in folder.glob(pattern) if file.is_file()]
