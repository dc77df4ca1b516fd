"""Through the host's own installer. The first two tests download json_repair."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from harness import scratch
from replies import LS, LS_CALL

INSTALLER = "plugins._plugin_installer.helpers.install:"
NEEDS_JSON_REPAIR = LS.replace('"terminal"', "terminal")


def limit(host):
    return (
        host.call(".host.internals:breaker_limit")
        if host.plugin.exists()
        else host.call("helpers.settings:get_settings").get("max_consecutive_unusable_responses")
    )


def traces(host):
    return [path for path in host.root.rglob("*misformat_guard*") if "chats" not in path.parts]


def cut_off_the_index(host):
    host.kill()
    host.env |= {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": "",
        "PIP_CONFIG_FILE": "/dev/null",
        "UV_OFFLINE": "1",
        "UV_NO_CACHE": "1",
    }
    host.start()


def git(folder, *arguments):
    subprocess.run(
        ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments], check=True
    )


def test_from_the_zip_with_no_network(own_host, tmp_path):
    host, archive = own_host(plugin=False), tmp_path / "misformat_guard.zip"
    subprocess.run([sys.executable, "-m", "hub.build_zip", archive], cwd=scratch.REPO, check=True)
    assert any(re.search(r"vendor/json_repair-.*/LICENSE", name) for name in zipfile.ZipFile(archive).namelist())
    cut_off_the_index(host)
    before = limit(host)
    host.call(INSTALLER + "install_from_zip", str(archive))
    assert (host.plugin / "stats").is_dir() and (host.plugin / ".plugin_state.json").is_file()
    assert limit(host) == (before and 5)
    assert host.run([NEEDS_JSON_REPAIR]).tools == [LS_CALL]
    assert host.call(".json_repair_library:status") == {"present": True, "source": "vendor", "version": "0.64.10"}
    host.call("helpers.plugins:uninstall_plugin", "misformat_guard")
    assert host.run([LS]).tools == [LS_CALL]
    assert (limit(host), traces(host)) == (before, [])


def test_from_git_and_an_update_keeps_settings_and_stats(own_host, tmp_path):
    host, origin = own_host(plugin=False), tmp_path / "origin"
    scratch.copy_plugin(origin)
    shutil.copy(scratch.REPO / ".gitignore", origin)
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        git(origin, *arguments)
    before = limit(host)
    host.call(INSTALLER + "install_from_git", origin.as_uri())
    host.configure(indent=1)
    assert host.run([NEEDS_JSON_REPAIR]).tools == [LS_CALL]
    stats = host.call(".admin.statistics:stats")

    with (origin / "helpers/paths.py").open("a") as file:
        file.write("\n\ndef updated():\n    return True\n")
    git(origin, "commit", "-qam", "Second")
    host.call(INSTALLER + "update_from_git", "misformat_guard")
    assert host.call(".paths:updated") and host.call(".admin.statistics:stats") == stats
    assert host.run([LS]).replies[0] == json.dumps(json.loads(LS), indent=1)
    host.call("helpers.plugins:uninstall_plugin", "misformat_guard")
    assert (limit(host), traces(host)) == (before, [])


def test_a_failed_download_and_a_limit_that_the_user_has_changed(own_host):
    host = own_host()
    cut_off_the_index(host)
    if limit(host) is None:
        pytest.skip("this host has no breaker")
    host.configure(install_overrides_consecutive_floor=False)
    host.call("helpers.plugins:call_plugin_hook", "misformat_guard", "install")
    assert "could not be downloaded" in host.call(".admin.health_report:health_report")["errors"][0]["message"]
    assert limit(host) < 5 and host.run([LS + "}"]).tools == [LS_CALL]

    host.configure(consecutive_unusable_floor=6)
    host.call("helpers.plugins:call_plugin_hook", "misformat_guard", "install")
    assert limit(host) == 6
    host.call(".host.internals:set_breaker_limit", 3)
    for hook in ("install", "uninstall"):
        host.call("helpers.plugins:call_plugin_hook", "misformat_guard", hook)
        assert limit(host) == 3


def test_pip_gives_a_working_command_and_only_modules_that_import(tmp_path):
    if not importlib.util.find_spec("pip"):
        pytest.skip("this Python has no pip")
    source, target = tmp_path / "source", tmp_path / "site"
    scratch.copy_plugin(source)
    for name in ("pyproject.toml", "setup.py"):
        shutil.copy(scratch.REPO / name, source)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source], check=True)
    assert (
        f"version: {next(target.glob('*.dist-info')).stem.rpartition('-')[2]}\n" in (source / "plugin.yaml").read_text()
    )
    # -S leaves out the editable install that the tests themselves use.
    command = [sys.executable, "-S", target / "bin/misformat-guard", "check"]
    done = subprocess.run(
        command, input=LS + "}", capture_output=True, text=True, cwd=tmp_path, env={"PYTHONPATH": str(target)}
    )
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, "verdict: repaired")
    files = [file.relative_to(target).with_suffix("") for file in target.glob("misformat_guard/**/*.py")]
    modules = [".".join(file.parts).removesuffix(".__init__") for file in files]
    assert set(re.findall(r"from (misformat_guard\.\S+) import", (scratch.REPO / "docs/library.md").read_text())) <= {
        *modules
    }
    assert len(modules) > len(list(scratch.REPO.glob("helpers/core/**/*.py")))
    # Each on a clean slate: a cycle among them shows only for some first imports.
    script = "import sys\nfor name in sys.argv[1:]:\n    __import__(name)\n"
    script += "    for loaded in [m for m in sys.modules if m.startswith('misformat_guard')]: del sys.modules[loaded]"
    subprocess.run([sys.executable, "-S", "-c", script, *modules], check=True, cwd=target)


# The host's file watcher forgets all plugins' modules from a thread of its own. This does so at the worst moment.
WATCHER = """
import sys
from helpers import modules, plugins

class Watcher:
    def find_spec(self, name, path, target=None):
        if name.endswith("misformat_guard.helpers.store.ledger"):
            sys.meta_path.remove(self)
            modules.purge_namespace("usr.plugins")

def strike_during_the_next_import():
    plugins.after_plugin_change(["misformat_guard"], python_change=True)
    sys.meta_path.insert(0, Watcher())

def has_struck():
    return not any(isinstance(each, Watcher) for each in sys.meta_path)
"""


@pytest.mark.parametrize("moment", ["install", "uninstall", "turn"])
def test_the_host_may_forget_our_modules_while_they_are_being_imported(own_host, moment):
    host = own_host()
    cut_off_the_index(host)
    host.write("usr/watcher.py", WATCHER)
    host.call("usr.watcher:strike_during_the_next_import")
    if moment != "turn":
        host.call("helpers.plugins:call_plugin_hook", "misformat_guard", moment)
    assert host.run([LS + "}"]).tools == [LS_CALL]
    assert host.call("usr.watcher:has_struck")
    assert (host.plugin / ".plugin_state.json").is_file() == (moment == "install")
