"""Settings: one model, laid over default_config.yaml, which also yields the form."""

from .loading import BrokenDefaults, Loaded, check_defaults, defaults, from_file, load, merged, prompt_files, unreadable
from .model import Settings
from .values import read_prompt

__all__ = [
    "BrokenDefaults",
    "Loaded",
    "Settings",
    "check_defaults",
    "defaults",
    "from_file",
    "load",
    "merged",
    "prompt_files",
    "read_prompt",
    "unreadable",
]
