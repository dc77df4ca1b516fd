import contextlib
import sqlite3
import subprocess
import threading

import pytest
from harness import checkout
from misformat_guard.core.loops.periodic_text import Loop
from misformat_guard.store import entries, incidents, tables
from misformat_guard.store.entries import Entry
from misformat_guard.store.ledger import Ledger

REPAIR = Entry(("repairs",), "repaired", "small", ("fence",), before="a", after="b")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stats" / "ledger.sqlite3"


def filled(path, entries):
    book = Ledger(path)
    for entry in entries:
        book.record(entry)
    book.flush()
    return book


def test_many_writers_count_exactly_and_events_are_bounded(path):
    threads = [threading.Thread(target=filled, args=(path, [REPAIR] * 100)) for _ in range(8)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    snapshot = Ledger(path).snapshot()
    assert snapshot["counters"]["repairs_total"] == snapshot["hours"][0]["count"] == 800
    assert len(snapshot["events"]) == tables.MAX_EVENTS


def test_the_table_by_model(path):
    refusal = Entry(outcome="refused", model="small", reasons=("cut_off",))
    clean = [Entry(outcome="clean", model=model) for model in ("small", "large")]
    models = filled(path, [REPAIR, refusal, refusal, *clean]).snapshot()["models"]
    assert [(m["model"], m["misformat_rate"], m["commonest_fault"]) for m in models] == [
        ("small", 0.75, "cut_off"),
        ("large", 0, ""),
    ]


def test_a_model_that_is_refused_ranks_above_one_that_only_needs_repairs(path):
    refused = [Entry(outcome=outcome, model="weak") for outcome in ["refused"] * 3 + ["clean"] * 2]
    models = filled(path, [REPAIR] * 5 + refused).snapshot()["models"]
    assert [(m["model"], m["refusal_rate"]) for m in models] == [("weak", 0.6), ("small", 0)]


def test_a_long_text_is_not_clipped_inside_a_token():
    text = " ".join(["sk-abcdefghijklmnopq"] * 300)
    assert set(entries.clip(text).split()) - {"[…", "characters", "…]"} - set(map(str, range(9999))) == {text[:20]}


def test_models_hours_and_texts_are_bounded(path):
    snapshot = filled(path, [Entry(outcome="clean", model=str(n), time=n) for n in range(300)]).snapshot()
    assert (len(snapshot["models"]), snapshot["hours"], snapshot["outcomes"]["clean"]) == (
        tables.MAX_MODELS + 1,
        [],
        300,
    )
    assert len(entries.clip("x" * 1_000_000)) < entries.MAX_TEXT + 50


def test_recording_does_not_wait_for_a_locked_file(path):
    book = filled(path, [REPAIR])
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        book.record(REPAIR)
    assert book.snapshot()["outcomes"]["repaired"] == 2


def test_a_corrupt_file_is_set_aside(path):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    assert filled(path, [REPAIR]).snapshot()["outcomes"]["repaired"] == 1
    assert [file.read_bytes() for file in path.parent.glob("*.corrupt-*")] == [b"not a database" * 100]


def test_a_newer_format_is_left_alone(path):
    filled(path, [REPAIR])
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    book = filled(path, [REPAIR])
    assert not book.reset() and "newer release" in book.problem and path.read_bytes() == before


def test_format_1_opens_whole(path):
    path.parent.mkdir()
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(
            """CREATE TABLE counts (kind, model, name, n, PRIMARY KEY (kind, model, name));
            CREATE TABLE hours (hour, outcome, n, PRIMARY KEY (hour, outcome));
            CREATE TABLE events (id INTEGER PRIMARY KEY, time, chat, model, outcome, tool, reasons, before, after);
            INSERT INTO counts VALUES ('counter', '', 'repairs_total', 7), ('outcome', 'm', 'repaired', 7);
            INSERT INTO events VALUES (1, 5, 'c', 'm', 'repaired', 't', '["fence"]', 'old', 'new');
            PRAGMA user_version = 1;"""
        )
    snapshot = filled(path, [REPAIR]).snapshot()
    assert (snapshot["counters"]["repairs_total"], snapshot["events"][1]["before"]) == (8, "old")


def test_a_folder_that_cannot_be_written(path):
    path.parent.write_text("in the way")
    assert "cannot be used" in filled(path, [REPAIR]).problem
    incidents.save(
        "tool", "code", Loop("identical_run", 18, "a", 36), "a", "refused", 5, str, path.parent / "incidents"
    )
    assert incidents.newest(path.parent / "incidents") is None


WRITER = """
import pathlib, sys
from misformat_guard.store.ledger import Entry
from misformat_guard.store.ledger import Ledger
book = Ledger(pathlib.Path(sys.argv[1]))
{before}
for _ in range({batches}):
    for _ in range(50):
        book.record(Entry(("repairs",), "repaired", "m", ("fence",), before="x" * 4000))
    book.flush()
    print(book.problem or "written", flush=True)
"""


def test_a_full_disk(path):
    filled(path, [REPAIR])
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))"
    done = subprocess.run(
        [*checkout.python(WRITER.format(before=limit, batches=1)), path], capture_output=True, text=True
    )
    assert done.returncode == 0 and "cannot be used" in done.stdout
    assert Ledger(path).snapshot()["outcomes"]["repaired"] == 1


def test_a_kill_during_a_write(path):
    for _ in range(5):
        with subprocess.Popen(
            [*checkout.python(WRITER.format(before="", batches=10_000)), path], stdout=subprocess.PIPE
        ) as writer:
            writer.stdout.readline()
            writer.stdout.readline()
            writer.kill()
        snapshot = Ledger(path).snapshot()
        assert snapshot["counters"]["repairs_total"] == snapshot["outcomes"]["repaired"] >= 100
    assert not list(path.parent.glob("*.corrupt-*"))
