"""The secrets that the host knows."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from helpers.secrets import get_default_secrets_manager, get_project_secrets_manager, get_secrets_manager

from helpers import projects

from ..core.replies import masking
from ..core.verdict import encodable
from . import internals

_KEY_NAME = re.compile(r"(?i)api[_-]?(?:key|token)|authorization")
_MIN_KEY = 8
"""The shortest API key that is masked. Local servers are given words such as "ollama" for a key."""
_NO_PROJECT = SimpleNamespace(get_data=lambda *key: None)
"""A stand-in for a chat that has no project.

Given no chat, the host takes the current one, whose project may hide a global secret under the same key.
"""


def load(context: Any = None) -> Mapping[str, str]:
    return dict(get_secrets_manager(context).load_secrets())


def masked(text: str, context: Any = None) -> str:
    """Masks only the secrets that this chat knows.

    It is for the chat's own history, where a placeholder must be one that the chat can use.
    """
    return encodable(masking.mask(text, load(context)))


def _api_keys(known: Mapping[str, str]) -> list[str]:
    """Lists the providers' keys that are in no store of secrets: a provider may quote one in its error."""
    given = [value for name, value in (*os.environ.items(), *internals.preset_texts()) if _KEY_NAME.search(name)]
    keys = {key.strip().removeprefix("Bearer ") for value in given for key in value.split(",")}
    return sorted(key for key in keys - set(known.values()) if len(key) >= _MIN_KEY)


class SecretMask:
    """Masks the secrets of every project, for what is stored or shown outside its chat."""

    def __init__(self) -> None:
        self._secrets = dict(load(_NO_PROJECT))
        stores = {"global": get_default_secrets_manager()}
        for folder in Path(projects.get_projects_parent_folder()).glob("*/"):
            stores[f"project/{folder.name}"] = get_project_secrets_manager(folder.name)
        for name, store in stores.items():
            for key, value in store.load_secrets().items():
                is_taken = self._secrets.get(key, value) != value
                self._secrets[f"{name.rpartition('/')[2]}/{key}" if is_taken else key] = value
        keys = {f"API_KEY_{number}": key for number, key in enumerate(_api_keys(self._secrets), 1)}
        self._secrets = masking.with_their_lines(keys | self._secrets)

    @property
    def known(self) -> frozenset[str]:
        return frozenset(self._secrets.values())

    def text(self, text: str) -> str:
        return encodable(masking.mask(text, self._secrets)) if text else text

    def title(self, name: str) -> str:
        """Masks a chat's name. The host names a chat after the start of a message, and may cut that inside a secret."""
        return self.text(self.text(name).rstrip(".…"))

    def value(self, value: Any) -> Any:
        """Masks every string inside a JSON value, including its keys."""
        if isinstance(value, dict):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def fields(self, rows: list[dict[str, Any]], *names: str) -> list[dict[str, Any]]:
        """Masks only the named fields of each row, which hold free text.

        A secret that is an ordinary word must not change a key that programs read.
        """
        return [{**row, **{name: self.text(row[name]) for name in names}} for row in rows]


def masked_value(value: Any) -> Any:
    return SecretMask().value(value)
