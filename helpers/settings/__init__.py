"""Settings: one model, laid over default_config.yaml, which also yields the form."""

from .loading import Loaded, defaults, from_file, load, merged, prompt_files, unreadable
from .model import Settings
from .values import read_prompt

__all__ = ["Loaded", "Settings", "defaults", "from_file", "load", "merged", "prompt_files", "read_prompt", "unreadable"]
