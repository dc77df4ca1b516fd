"""Counts and recent events in SQLite. Chats only queue entries; a short-lived thread writes them."""

import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from .. import paths
from . import health

FORMAT_VERSION = 1
MAX_EVENTS = 200
MAX_TEXT = 4000
MAX_HOURS = 30 * 24
MAX_MODELS = 200
_MAX_QUEUED = 20_000
_BATCH_SECONDS = 0.2

OUTCOMES = ("clean", "repaired", "answered", "refused")
COUNTERS = tuple(
    f"{name}_total"
    for name in (
        *("misformats", "repairs", "repair_failures", "aborts"),
        *("cascade_attempts", "cascade_calls", "cascade_repairs", "cascade_failures"),
        *(
            "repeat_warnings",
            "repeat_stops",
            "degenerate_calls",
            "continuations",
            "budget_stops",
            "depth_refusals",
            "errors",
        ),
    )
)

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS counts (kind TEXT, model TEXT, name TEXT, n INTEGER, PRIMARY KEY (kind, model, name));
CREATE TABLE IF NOT EXISTS hours (hour INTEGER, outcome TEXT, n INTEGER, PRIMARY KEY (hour, outcome));
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL, chat TEXT, model TEXT, outcome TEXT, tool TEXT, reasons TEXT, before TEXT, after TEXT
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_COUNT = "INSERT INTO counts VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1"
_COUNT_HOUR = "INSERT INTO hours VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1"

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """A reply with its outcome, or just counters. Its texts are already masked and clipped."""

    counters: tuple[str, ...] = ()
    outcome: str = ""
    model: str = ""
    reasons: tuple[str, ...] = ()
    chat: str = ""
    tool: str = ""
    before: str = ""
    after: str = ""
    time: float = field(default_factory=time.time)


def clip(text: str) -> str:
    """Both ends: a fault at the end of a reply is as likely as one at its start."""
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[:half]}\n[… {len(text) - MAX_TEXT} characters …]\n{text[-half:]}"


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
                self._use(lambda db: _write(db, batch), create=True)

    def snapshot(self) -> dict[str, Any]:
        self.flush()
        return self._use(_read) or _summary([], [], [])

    def reset(self) -> bool:
        with self._file_lock:
            self._queue.clear()
            return bool(self._use(_clear)) or not self._path.exists()

    def _write_until_idle(self) -> None:
        while True:
            time.sleep(_BATCH_SECONDS)
            self.flush()
            with self._writer_lock:
                if not self._queue:
                    self._writing = False
                    return

    def _use(self, action: Callable[[sqlite3.Connection], T], create: bool = False) -> T | None:
        """Never raises: the trouble goes to the health report."""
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
        # No parents: after an uninstall the plugin's folder must not come back.
        self._path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=10)) as db, db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise ValueError(f"it has format {version}, from a newer release")
            if version == 0:
                db.executescript(_SCHEMA)
            return action(db)


def _write(db: sqlite3.Connection, batch: list[Entry]) -> None:
    models = {row[0] for row in db.execute("SELECT DISTINCT model FROM counts")}
    for entry in batch:
        db.executemany(_COUNT, [("counter", "", f"{name}_total") for name in entry.counters])
        if not entry.outcome:
            continue
        model = entry.model if entry.model in models or len(models) < MAX_MODELS else "other"
        models.add(model)
        kind = "cause" if entry.outcome == "refused" else "fix"
        db.executemany(_COUNT, [("outcome", model, entry.outcome), *((kind, model, name) for name in entry.reasons)])
        db.execute(_COUNT_HOUR, (int(entry.time // 3600), entry.outcome))
        if entry.reasons:
            texts = (entry.tool, json.dumps(entry.reasons), entry.before, entry.after)
            db.execute(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (entry.time, entry.chat, entry.model, entry.outcome, *texts),
            )
    db.execute("DELETE FROM events WHERE id <= (SELECT MAX(id) FROM events) - ?", (MAX_EVENTS,))
    db.execute("DELETE FROM hours WHERE hour < ?", (time.time() // 3600 - MAX_HOURS,))


def _clear(db: sqlite3.Connection) -> bool:
    db.execute("PRAGMA secure_delete = ON")
    for table in ("counts", "hours", "events"):
        db.execute(f"DELETE FROM {table}")
    return True


def _read(db: sqlite3.Connection) -> dict[str, Any]:
    db.row_factory = sqlite3.Row
    db.execute("BEGIN")
    queries = ("counts ORDER BY n DESC, name", "hours ORDER BY hour", "events ORDER BY id DESC")
    return _summary(*([dict(row) for row in db.execute(f"SELECT * FROM {query}")] for query in queries))


def _summary(counts: list[dict[str, Any]], hours: list[dict[str, Any]], events: list[dict[str, Any]]) -> dict[str, Any]:
    totals: dict[str, dict[str, int]] = {
        "counter": dict.fromkeys(COUNTERS, 0),
        "outcome": dict.fromkeys(OUTCOMES, 0),
        "fix": {},
        "cause": {},
    }
    models: dict[str, dict[str, Any]] = {}
    for row in counts:
        kind, name = row["kind"], row["name"]
        totals[kind][name] = totals[kind].get(name, 0) + row["n"]
        if kind != "counter":
            blank = {"model": row["model"], **dict.fromkeys(OUTCOMES, 0), "commonest_fault": ""}
            model = models.setdefault(row["model"], blank)
            model.update(
                {name: row["n"]} if kind == "outcome" else {"commonest_fault": model["commonest_fault"] or name}
            )
    for model in models.values():
        model["replies"] = sum(model[outcome] for outcome in OUTCOMES)
        model["misformat_rate"] = (model["repaired"] + model["refused"]) / model["replies"]
    return {
        "format_version": FORMAT_VERSION,
        "counters": totals["counter"],
        "outcomes": totals["outcome"],
        "fixes": totals["fix"],
        "causes": totals["cause"],
        "models": sorted(models.values(), key=lambda model: -model["misformat_rate"]),
        "hours": [{"time": row["hour"] * 3600, "outcome": row["outcome"], "count": row["n"]} for row in hours],
        "events": [{**event, "reasons": json.loads(event["reasons"])} for event in events],
    }


LEDGER = Ledger(paths.STATS / "ledger.sqlite3")
