"""What earlier releases offered and stored. The files in data/released were written by commit 0369d40."""

import json
import re
import shutil

import pytest
from harness.checkout import REPO
from misformat_guard import settings
from misformat_guard.cli import main
from misformat_guard.store import incidents
from misformat_guard.store.ledger import Ledger
from replies import DATA, LS, RELEASED, released

COMMAND_LINE = released("command_line.json")


def still_holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and still_holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_holds, now, then))
    return now == then


@pytest.mark.parametrize("example", COMMAND_LINE)
def test_the_command_line_prints_what_it_printed(example, tmp_path, capsys):
    then, file = COMMAND_LINE[example], tmp_path / "reply"
    file.write_text(then["reply"], "utf-8")
    assert (main(["check", str(file)]), capsys.readouterr().out) == (then["exit"], then["text"])
    assert main(["check", str(file), "--json"]) == then["exit"]
    assert still_holds(json.loads(capsys.readouterr().out), then["json"])


def test_the_config_opens_whole():
    loaded = settings.from_file((RELEASED / "config.json").read_bytes())
    stored = released("config.json")
    assert loaded.problems == () and still_holds(loaded.as_dict(), stored)
    del stored["note_of_mine"]
    assert still_holds(loaded.settings.model_dump(), stored)


def test_the_ledger_and_the_incident_open_whole(tmp_path):
    stats = shutil.copytree(RELEASED / "stats", tmp_path / "stats")
    for _ in ("migrated", "opened again"):
        now = Ledger(stats / "ledger.sqlite3").snapshot()
        assert still_holds(now, released("contents.json")["stats"] | {"format_version": 3})
    [file] = (RELEASED / "stats/incidents").iterdir()
    assert incidents.newest(stats / "incidents") == json.loads(file.read_text("utf-8"))


def test_the_routes_have_the_fields_that_the_docs_list(plain_host):
    answers = {
        "stats": plain_host.call(".admin.statistics:stats"),
        "reset": plain_host.call(".admin.statistics:reset"),
        "health": plain_host.call(".admin.health_report:health_report"),
        "config": plain_host.call(".admin.configuration:global_config", {}),
        "form": plain_host.call(".admin.configuration:scoped_config", "", ""),
        "check": plain_host.call(".admin.reply_check:test_parser", LS),
    }
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (REPO / "docs/diagnostics.md").read_text("utf-8"), re.M))
    assert listed.keys() == {file.stem for file in REPO.glob("api/*.py")}
    for route, answer in answers.items():
        assert set(re.findall(r"`(\w+)`", listed[route])) <= answer.keys(), route


def test_an_old_incident_is_shown_and_an_old_state_file_restores_the_hosts_limit(own_host):
    host = own_host()
    shutil.copytree(DATA / "released", host.plugin, dirs_exist_ok=True)
    facts, _, tail = host.call(".admin.loop_check:degeneracy_command", "last", "").partition("It ends:")
    assert facts.startswith(
        "At 2026-12-25T10:10:16+00:00, the argument content of text_editor repeats one line 60 times"
    )
    assert tail == released("contents.json")["last_incident"].partition("It ends:")[2]
    if host.call(".host.internals:breaker_limit") is None:
        pytest.skip("this host has no breaker")
    host.call(".host.internals:set_breaker_limit", 5)
    host.call("helpers.plugins:call_plugin_hook", "misformat_guard", "uninstall")
    assert host.call(".host.internals:breaker_limit") == 2


def test_the_examples_in_the_docs_print_what_they_say(capsys):
    examples = re.findall(r"```python\n(.*?)```", (REPO / "docs/library.md").read_text("utf-8"), re.S)
    assert examples
    for example in examples:
        exec(example, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", example)


def test_what_commit_76ab159_stored_opens_whole(tmp_path):
    folder = shutil.copytree(DATA / "released-76ab159", tmp_path / "plugin")
    then = json.loads((folder / "contents.json").read_text("utf-8"))
    assert then["format_version"] == 2 and {"reply", "loop", "budget"} <= {event["kind"] for event in then["events"]}
    for _ in ("migrated", "opened again"):
        assert still_holds(Ledger(folder / "stats/ledger.sqlite3").snapshot(), then | {"format_version": 3})
    loaded = settings.from_file((folder / "config.json").read_bytes())
    assert loaded.problems == () and still_holds(loaded.as_dict(), json.loads((folder / "config.json").read_text()))
    [file] = (folder / "stats/incidents").iterdir()
    assert incidents.newest(folder / "stats/incidents") == json.loads(file.read_text("utf-8"))
