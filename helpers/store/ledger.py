"""Counts and recent events in SQLite. Chats only queue entries; a short-lived thread writes them."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from .. import paths
from . import health, summary, tables
from .entries import Entry
from .masking import Mask

_MAX_QUEUED = 20_000
_BATCH_SECONDS = 0.2

T = TypeVar("T")


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._queue: deque[Entry] = deque(maxlen=_MAX_QUEUED)
        self._writer_lock, self._file_lock = threading.Lock(), threading.RLock()
        self._writing = False
        self.problem = ""

    def record(self, entry: Entry) -> None:
        with self._writer_lock:
            self._queue.append(entry)
            if not self._writing:
                threading.Thread(target=self._write_until_idle, name="misformat-guard-ledger").start()
                self._writing = True

    def flush(self) -> None:
        with self._file_lock:
            if batch := [self._queue.popleft() for _ in range(len(self._queue))]:
                self._use(lambda db: tables.write(db, batch), create=True)

    def snapshot(self) -> dict[str, Any]:
        self.flush()
        return self._use(summary.read) or summary.of()

    def evidence(self, event: str) -> str:
        """Returns the text of an event's case file, or "" if it has none."""
        return self._use(lambda db: tables.evidence(db, event)) or ""

    def reset(self) -> bool:
        with self._file_lock:
            self._queue.clear()
            is_cleared = bool(self._use(lambda db: tables.clear(db, keep_events=False))) or not self._path.exists()
            for corrupt in self._path.parent.glob(f"{self._path.name}.corrupt-*"):
                corrupt.unlink(missing_ok=True)
            return is_cleared

    def reset_counts(self) -> bool:
        """Sets every count to zero, and keeps the events."""
        with self._file_lock:
            self.flush()
            return bool(self._use(lambda db: tables.clear(db, keep_events=True))) or not self._path.exists()

    def mask_again(self, mask: Mask) -> bool:
        self.flush()
        return bool(self._use(lambda db: tables.mask_again(db, mask))) or not self._path.exists()

    def _write_until_idle(self) -> None:
        while True:
            time.sleep(_BATCH_SECONDS)
            self.flush()
            with self._writer_lock:
                if not self._queue:
                    self._writing = False
                    return

    def _use(self, action: Callable[[sqlite3.Connection], T], create: bool = False) -> T | None:
        """Runs the action on the database, and returns its result or None.

        It never raises: any trouble goes to the health report. A corrupt file is set aside.
        """
        with self._file_lock:
            try:
                try:
                    result = self._open_for(action, create)
                except sqlite3.DatabaseError as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (
                        sqlite3.SQLITE_CORRUPT,
                        sqlite3.SQLITE_NOTADB,
                    ):
                        raise
                    aside = self._path.rename(self._path.with_name(f"{self._path.name}.corrupt-{time.time_ns()}"))
                    health.failed("ledger", f"The file was corrupt and is kept as stats/{aside.name}.")
                    result = self._open_for(action, create)
            except (sqlite3.Error, OSError, ValueError) as error:
                self.problem = f"The statistics file cannot be used: {getattr(error, 'strerror', None) or error}"
                return None
            self.problem = "" if create else self.problem
            return result

    def _open_for(self, action: Callable[[sqlite3.Connection], T], create: bool) -> T | None:
        if not create and not self._path.exists():
            return None
        # The parent folders are not made, since after an uninstall the plugin's folder must not come back.
        self._path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=10)) as db, db:
            tables.prepare(db)
            return action(db)


LEDGER = Ledger(paths.STATS / "ledger.sqlite3")
