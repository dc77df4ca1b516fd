"""The files that an agent's editor and terminal work on, and what its model has seen of them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from helpers import runtime

from ..core.replies import masking
from ..core.replies.json import strict
from ..core.work import facts, stock, suspects
from ..core.work.action import Action
from ..core.work.edits.workspace import File
from ..core.work.journal import Journal
from . import internals, secrets, terminal
from .local_files import LocalFiles


class AgentFiles(LocalFiles):
    def __init__(self, agent: Any, journal: Journal | None = None) -> None:
        """Without an agent, as in the test box, nothing has been seen."""
        self._agent, self._journal = agent, journal or Journal()

    def is_here(self, action: Action) -> bool:
        # In development mode, the tools work in a container of their own.
        if runtime.is_development() or not super().is_here(action):
            return False
        return action.tool in stock.EDITORS or internals.terminal_is_local(
            self._agent, action.call.args.get("destination")
        )

    def read(self, path: str) -> File | None:
        """Reads the file with its secrets masked, which is how the model has seen it."""
        file = super().read(path)
        if not file:
            return None
        # The editor's line numbers keep the host from masking a secret of several lines, so those lines still count.
        known = secrets.load(getattr(self._agent, "context", None))
        one_liners = {key: value for key, value in known.items() if "\n" not in value}
        return replace(file, text=masking.mask(file.text, one_liners))

    def apply_patch(self, text: str, patch_text: str) -> str | None:
        return internals.apply_context_patch(text, patch_text)

    def with_includes(self, text: str) -> str | None:
        return internals.with_includes(text)

    def is_own_draft(self, path: str) -> bool:
        return facts.has_created(path, self._journal)

    def files_just_read(self) -> list[str]:
        return facts.files_just_read(self._journal)

    def start_folder(self, action: Action) -> str:
        return terminal.start_folder(self._agent, action.session, action.gets_new_shell) if self._agent else ""

    def folders(self) -> tuple[str, str] | None:
        sessions = [each.action.session for each in self._journal.calls(in_whole_chat=True) if each.action.is_shell]
        folder = terminal.folder_of(self._agent, sessions[-1]) if sessions else ""
        return (os.getcwd(), folder) if folder else None

    def texts_seen(self) -> Iterator[str]:
        """Reads history, so what has been summarised away counts as unseen. The model can no longer see it either."""
        for message in reversed(internals.history_messages(self._agent) if self._agent else []):
            for _, text in suspects.texts(message["content"]):
                # The model's own calls, and the results of `parallel`, hold their texts as JSON.
                inner = strict.parsed(text) if text.startswith("{") else None
                yield from [text, *(each for _, each in suspects.texts(inner))]
