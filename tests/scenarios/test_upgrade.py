"""An upgrade from the ZIP of release 1.1.0, through the host's own installer."""

import json
import subprocess
import sys
from threading import Event

import pytest
from harness import releases, scratch
from harness.provider import Reply
from replies import LOOPING_FILE, LS, LS_CALL, REFUSED, write

INSTALL = "plugins._plugin_installer.helpers.install:install_from_zip"
INDENTS = {("", ""): 1, ("", "developer"): 2, ("bakery", ""): 3, ("bakery", "developer"): 5}


def limit(host):
    return host.call("helpers.settings:get_settings").get("max_consecutive_unusable_responses")


def test_an_upgrade_from_1_1_0_keeps_everything_and_a_removal_leaves_nothing(own_host, tmp_path):
    old, new = releases.zip_of_commit("9a1ccf4", tmp_path), tmp_path / "new.zip"
    subprocess.run([sys.executable, "-m", "hub.build_zip", new], cwd=scratch.REPO, check=True)
    host = own_host(plugin=False)
    hosts_limit = limit(host)
    host.call(INSTALL, old)
    host.call("helpers.projects:create_project", "bakery", {"title": "Bakery"})
    (host.plugin / "prompts/my_rules.md").write_text("Escape every quote.")
    (host.plugin / "prompts/utility_repair.md").write_text("My own wording.")
    for scope, indent in INDENTS.items():
        own = {"indent": indent, "degeneracy": {"mode": "refuse"}, "quote_rules_path": "prompts/my_rules.md"}
        host.call("helpers.plugins:save_plugin_config", "misformat_guard", *scope, own)
    host.call("helpers.plugins:toggle_plugin", "misformat_guard", False, "", "researcher")
    host.run([LS + "}", REFUSED, write(LOOPING_FILE)])
    before = host.call(".admin.statistics:stats")
    incidents = {file.name: file.read_bytes() for file in (host.plugin / "stats/incidents").iterdir()}
    assert host.call(".host.plugin:version") == "1.1.0" and before["counters"]["repairs_total"] and incidents

    host.plugin.rename(host.plugin.with_name(".misformat_guard.old"))
    host.call(INSTALL, str(new))

    after = host.call(".admin.statistics:stats")
    assert host.call(".host.plugin:version") != "1.1.0" and before["counters"].items() <= after["counters"].items()
    assert all(after[key] == before[key] for key in ("outcomes", "events", "hours", "costs"))
    assert {file.name: file.read_bytes() for file in (host.plugin / "stats/incidents").iterdir()} == incidents
    for (project, profile), indent in INDENTS.items():
        run = host.run([LS + "}"], project=project, profile=profile)
        assert run.tools == [LS_CALL] and run.replies[0] == json.dumps(json.loads(LS), indent=indent)
        assert "Escape every quote." in json.dumps(run.script.requests[0])
    assert host.run([f"I'll look.\n{LS}"], profile="researcher").tools == []
    health = host.call(".admin.health_report:health_report")
    assert (health["errors"], health["bad_settings"]) == ([], [])
    [previous] = host.plugin.parent.glob(".misformat_guard*")
    assert (previous / "prompts/utility_repair.md").read_text() == "My own wording."
    assert not (previous / "stats/ledger.sqlite3").exists() and not list(host.plugin.glob("prompts/*.parts.*"))

    host.call("helpers.plugins:uninstall_plugin", "misformat_guard")
    assert [path for path in host.root.rglob("*misformat_guard*") if "chats" not in path.parts] == []
    assert limit(host) == hosts_limit


def test_a_folder_that_was_set_aside_does_not_overwrite_an_install_in_use(own_host, tmp_path):
    host = own_host(plugin=False)
    host.call(INSTALL, releases.zip_of_checkout(tmp_path))
    host.configure(indent=1)
    stale = host.write("usr/plugins/.misformat_guard.old/config.json", '{"indent": 2}')
    host.call("helpers.plugins:call_plugin_hook", "misformat_guard", "install")
    assert host.call(".admin.configuration:global_config", {})["config"]["indent"] == 1 and stale.exists()


def test_files_that_cannot_be_copied_stay_where_they_are(own_host, tmp_path):
    host = own_host(plugin=False)
    incident = host.write("usr/plugins/.misformat_guard.old/stats/incidents/1.json", "{}")
    host.call(INSTALL, releases.zip_of_checkout(tmp_path, {"stats": "A file is in the folder's way."}))
    assert incident.exists() and host.run([LS + "}"]).tools == [LS_CALL]
    assert host.call(".admin.statistics:stats")["set_aside"] == ".misformat_guard.old"


UPGRADE = """
import os
from pathlib import Path

from usr.plugins.misformat_guard.helpers.admin import upgrading

def run(archive, dies=False):
    if dies:
        upgrading.user_files.copy = lambda *folders: os._exit(1)
    return upgrading.upgrade(Path(archive))
"""


def test_an_upgrade_waits_for_running_chats_and_survives_being_killed(own_host, tmp_path):
    host, archive = own_host(), releases.zip_of_checkout(tmp_path)
    host.write("upgrade.py", UPGRADE)
    host.configure(indent=1)
    chat = host.begin([Reply(LS + "}", after=(tried := Event()))])
    assert "A chat is still working" in host.call("upgrade:run", archive)["error"]
    tried.set()
    host.finish(chat)
    with pytest.raises(AssertionError):
        host.call("upgrade:run", archive, True)
    host.kill()
    host.start()
    assert host.run([LS + "}"]).replies[0] == json.dumps(json.loads(LS), indent=1)
    assert host.call(".admin.statistics:stats")["outcomes"]["repaired"] == 2
    assert host.call("upgrade:run", archive)["ok"]
    assert json.loads((host.plugin / "config.json").read_text()) == {"indent": 1}
