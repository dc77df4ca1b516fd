"""Secrets stay out of our files and pages, and saved settings are never lost."""

import json

import pytest
from harness.host import until
from harness.provider import Reply
from replies import REFUSED, call, shell, write

KEY_LINES = ["-----BEGIN KEY-----", "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU", "QyNTUxOQAAACDrye7", "-----END KEY-----"]


def stored(host):
    host.call(".store.ledger:LEDGER.flush")
    files = [*host.plugin.glob("stats/ledger.sqlite3"), *host.plugin.glob("stats/*corrupt*")]
    return b"".join(file.read_bytes() for file in (*files, *host.plugin.glob("stats/**/*.json"))).decode("latin-1")


@pytest.fixture
def keeping(real_host):
    """Stores secrets as the host's settings do, and puts the old ones back."""
    file = real_host.root / "usr/secrets.env"
    before = file.read_text()

    def keep(lines):
        file.write_text(before + lines)
        real_host.call("helpers.secrets:SecretsManager._invalidate_all_caches")

    real_host.call(".admin.statistics:reset")
    yield keep
    keep("")


@pytest.mark.parametrize("shown", [KEY_LINES, KEY_LINES[1:3]], ids=["whole", "part"])
def test_a_secret_of_several_lines_that_the_editor_has_shown(real_host, keeping, shown):
    keeping('SSH="' + "\n".join(KEY_LINES) + '"\n')
    listing = "/w/id 4 lines\n>>>\n" + "\n".join(f"{n} {line}" for n, line in enumerate(shown, 1)) + "\n<<<"
    real_host.run([call("text_editor", str(n), action="read", path="/w/id") + "}" for n in range(8)], result=listing)
    assert "secret(SSH" in stored(real_host) and not any(line in stored(real_host) for line in KEY_LINES)


def test_a_secret_of_several_lines_does_not_shorten_its_file(real_host, keeping, tmp_path):
    keeping('SSH="' + "\n".join(KEY_LINES) + '"\n')
    (file := tmp_path / "a.conf").write_text("\n".join([*KEY_LINES, "port = 80\n"]))
    insertion = call("text_editor", action="patch", path=str(file), edits=[{"from": 6, "content": "user = a"}])
    assert len(real_host.run([insertion]).tools) == 1


def test_a_long_secret_that_the_editor_has_cropped(real_host, keeping):
    secret = bytes(range(256)).hex()
    keeping(f"LONG={secret}\n")
    listing = f"/w/id 1 lines\n>>>\n1 token = {secret[:400]}...\n<<<"
    real_host.run([call("text_editor", str(n), action="read", path="/w/id") + "}" for n in range(8)], result=listing)
    assert "secret(LONG, cut off)" in stored(real_host) and secret[:40] not in stored(real_host)


def test_a_presets_key_that_its_provider_quotes(real_host):
    address = f"{real_host.provider.url}/v1"
    real_host.set_presets(Large={"provider": "other", "name": "large", "api_base": address, "api_key": "sk-large-4711"})
    real_host.configure(hand_over={"preset": "Large"})
    rejected = Reply(status=401, error="Incorrect API key provided: sk-large-4711")
    run = real_host.run(lambda number, body: rejected if body["model"] == "large" else REFUSED)
    assert "Incorrect API key" in " ".join(run.shown("warning")) and "sk-large" not in json.dumps(run.log)
    report = json.dumps(real_host.call("test_callers:model_check", "Large"))
    assert "Incorrect API key" in report and "sk-large" not in report + stored(real_host)


def test_text_that_becomes_a_secret_leaves_our_files_at_the_next_request(real_host, keeping):
    real_host.run([shell("use token-told-later") + "}", write("please use token-told-later now\n" * 40)])
    assert "told-later" in stored(real_host)
    keeping("LATER=token-told-later\n")
    real_host.run([])
    until(lambda: "secret(LATER)" in stored(real_host) and "told-later" not in stored(real_host))
    assert len(real_host.call(".admin.statistics:stats")["events"]) == 4


def test_reset_leaves_no_text(plain_host):
    plain_host.run([write("please water the ferns\n" * 40) + "}"])
    (plain_host.plugin / "stats/ledger.sqlite3.corrupt-1").write_text("water the ferns")
    assert list(plain_host.plugin.glob("stats/incidents/*"))
    plain_host.call(".admin.statistics:reset")
    assert "ferns" not in stored(plain_host)


def save(host, **changes):
    form = host.call(".admin.configuration:scoped_config", "", "")["config"]
    host.call("helpers.plugins:save_plugin_config", "misformat_guard", "", "", form | changes)
    return json.loads((host.plugin / "config.json").read_text())


def test_only_what_differs_from_the_defaults_is_saved(real_host):
    saved = save(real_host, indent=2, budget={"max_depth": 5, "max_requests": 9}, note="mine")
    assert saved == {"indent": 2, "budget": {"max_requests": 9}, "note": "mine"}
    assert save(real_host, indent="4", budget={}) == {"note": "mine"}


FULL_DISK = """
import resource, signal
from helpers import plugins

def save(settings):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        plugins.save_plugin_config("misformat_guard", "", "", settings)
    except OSError as error:
        return error.strerror
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
"""


def test_a_full_disk_keeps_the_old_settings(real_host):
    real_host.configure(indent=2)
    real_host.write("full_disk.py", FULL_DISK)
    real_host.call(".admin.statistics:stats")
    assert real_host.call("full_disk:save", {"indent": 3}) == "File too large"
    assert [file.read_text() for file in real_host.plugin.glob("*config.json*")] == ['{"indent": 2}']


def test_an_empty_settings_file_is_reported(plain_host):
    (plain_host.plugin / "config.json").write_text("")
    assert plain_host.run([]).shown("warning") == ["config.json is empty; using the defaults."]
