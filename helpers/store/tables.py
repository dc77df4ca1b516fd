"""The ledger's tables: their formats, and how entries go in."""

import json
import sqlite3
import time
from collections.abc import Iterator

from .entries import Entry, EventKind, Fate, TurnEnd
from .masking import Mask, masked

FORMAT_VERSION = 3
MAX_EVENTS = 200
MAX_HOURS = 30 * 24
MAX_MODELS = 200
MAX_EVIDENCE = 20_000_000
WATCHED = "watched "
"""Stands before the kind of a count, or the outcome of an hour, that only would have happened."""

_STEPS_FROM = {
    0: (
        "CREATE TABLE counts (kind TEXT, model TEXT, name TEXT, n INTEGER, PRIMARY KEY (kind, model, name))",
        "CREATE TABLE hours (hour INTEGER, outcome TEXT, n INTEGER, PRIMARY KEY (hour, outcome))",
        """CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            time REAL, chat TEXT, model TEXT, outcome TEXT, tool TEXT, reasons TEXT, before TEXT, after TEXT
        )""",
    ),
    1: (
        "ALTER TABLE events ADD COLUMN kind TEXT DEFAULT 'reply'",
        *(f"ALTER TABLE events ADD COLUMN {name} TEXT DEFAULT ''" for name in ("note", "call", "fate")),
    ),
    2: (
        "ALTER TABLE events ADD COLUMN watched INTEGER DEFAULT 0",
        "ALTER TABLE events ADD COLUMN evidence TEXT DEFAULT ''",
    ),
}
_COUNT = "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n"
_TRIM_EVIDENCE = """UPDATE events SET evidence = '' WHERE id IN (
    SELECT id FROM (SELECT id, SUM(LENGTH(evidence)) OVER (ORDER BY id DESC) AS size FROM events) WHERE size > ?
)"""
EVENT_COLUMNS = (
    *("time", "chat", "model", "outcome", "tool", "reasons", "before", "after"),
    *("kind", "note", "call", "fate", "watched"),
)
_COUNT_HOUR = "INSERT INTO hours VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1"


def prepare(db: sqlite3.Connection) -> None:
    """Creates or migrates the tables, all or nothing. Raises ValueError for a newer release's file."""
    if (version := _version(db)) > FORMAT_VERSION:
        raise ValueError(f"it has format {version}, from a newer release")
    if version < FORMAT_VERSION:
        db.execute("BEGIN IMMEDIATE")
        # Another process may have done it while we waited for the lock.
        for step in range(_version(db), FORMAT_VERSION):
            for statement in _STEPS_FROM[step]:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        db.commit()


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def write(db: sqlite3.Connection, batch: list[Entry]) -> None:
    models = {row[0] for row in db.execute("SELECT DISTINCT model FROM counts")}
    for entry in batch:
        model = entry.model if entry.model in models or len(models) < MAX_MODELS else "other"
        models.add(model)
        db.executemany(_COUNT, _counts(entry, model))
        if entry.fate in (Fate.RAN, Fate.BLOCKED):
            _settle(db, entry)
        elif entry.kind != EventKind.REPLY or entry.reasons:
            _add_event(db, entry)
        if _is_reply(entry):
            db.execute(_COUNT_HOUR, (int(entry.time // 3600), WATCHED * entry.watched + entry.outcome))
    db.execute("DELETE FROM events WHERE id <= (SELECT MAX(id) FROM events) - ?", (MAX_EVENTS,))
    if any(entry.evidence for entry in batch):
        db.execute(_TRIM_EVIDENCE, (MAX_EVIDENCE,))
    db.execute("DELETE FROM hours WHERE hour < ?", (time.time() // 3600 - MAX_HOURS,))


def _is_reply(entry: Entry) -> bool:
    return entry.kind == EventKind.REPLY and bool(entry.outcome) and entry.fate not in (Fate.RAN, Fate.BLOCKED)


def _counts(entry: Entry, model: str) -> Iterator[tuple[str, str, str, int]]:
    """Yields the kind, the model, the name and the amount of each count that the entry raises."""
    apart = WATCHED * entry.watched
    for name in entry.counters:
        yield "counter" if name.startswith("watched_") else f"{apart}counter", "", f"{name}_total", 1
    if entry.extra_requests:
        yield f"{apart}cost", model, "extra_requests", entry.extra_requests
        yield f"{apart}cost", model, "extra_tokens", entry.extra_tokens
    if entry.outcome == TurnEnd.STOPPED:
        yield f"{apart}turn", model, TurnEnd.STOPPED, 1
        yield f"{apart}stop", model, entry.kind, 1
    elif entry.kind == EventKind.HAND_OVER:
        yield "hand_over", model, "handed_over", 1
    elif entry.turn:
        yield f"{apart}turn", model, entry.turn, 1
    if _is_reply(entry):
        yield f"{apart}outcome", model, entry.outcome, 1
        yield from (
            (apart + ("cause" if entry.outcome == "refused" else "fix"), model, name, 1) for name in entry.reasons
        )


def _settle(db: sqlite3.Connection, entry: Entry) -> None:
    """Writes a call's fate into its event. A clean call has no event, and gets one only if it is blocked."""
    found = db.execute(
        """UPDATE events SET fate = :fate, note = :note, evidence = COALESCE(NULLIF(:evidence, ''), evidence)
        WHERE call = :call""",
        {key: getattr(entry, key) for key in ("fate", "note", "evidence", "call")},
    )
    if not found.rowcount and entry.fate == Fate.BLOCKED:
        _add_event(db, entry)


def _add_event(db: sqlite3.Connection, entry: Entry) -> None:
    columns = (*EVENT_COLUMNS, "evidence")
    db.execute(
        f"INSERT INTO events ({', '.join(columns)}) VALUES (:{', :'.join(columns)})",
        {**vars(entry), "reasons": json.dumps(entry.reasons)},
    )


def evidence(db: sqlite3.Connection, event: str) -> str:
    return str((db.execute("SELECT evidence FROM events WHERE id = ?", (event,)).fetchone() or [""])[0])


def clear(db: sqlite3.Connection, keep_events: bool) -> bool:
    for table in ("counts", "hours") if keep_events else ("counts", "hours", "events"):
        db.execute(f"DELETE FROM {table}")
    return _wipe_deleted(db)


def mask_again(db: sqlite3.Connection, mask: Mask) -> bool:
    """Masks every stored text. The slow part comes before the first write, which locks the file."""
    columns = (*EVENT_COLUMNS, "evidence", "id")
    rows = [dict(zip(columns, row, strict=True)) for row in db.execute(f"SELECT {', '.join(columns)} FROM events")]
    changed = [new for old in rows if (new := masked(old, mask)) != old]
    db.executemany(f"UPDATE events SET {', '.join(f'{name} = :{name}' for name in columns)} WHERE id = :id", changed)
    for kind, model, name, count in db.execute("SELECT * FROM counts").fetchall():
        if mask(model) != model:
            db.execute("DELETE FROM counts WHERE (kind, model, name) = (?, ?, ?)", (kind, model, name))
            db.execute(_COUNT, (kind, mask(model), name, count))
    return _wipe_deleted(db)


def _wipe_deleted(db: sqlite3.Connection) -> bool:
    """Rebuilds the file, since SQLite keeps the text of deleted and changed rows in it until then."""
    db.commit()
    db.execute("VACUUM")
    return True
