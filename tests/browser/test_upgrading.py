"""Upgrades in the real WebUI: from release 1.1.0 by renaming its folder, and after that from the dashboard."""

import base64
import contextlib
import re
from pathlib import Path

from harness import releases
from harness.checkout import REPO
from harness.tab import Tab
from harness.webui import WebUi
from playwright.sync_api import expect
from replies import LOOPING_FILE, LS, LS_CALL, write

UPLOAD = """async (bytes) => {
  const body = new FormData();
  body.append("action", "install_zip");
  body.append("plugin_file", new File([Uint8Array.from(atob(bytes), (each) => each.charCodeAt())], "plugin.zip"));
  const { fetchApi } = await import("/js/api.js");
  return (await fetchApi("/plugins/_plugin_installer/plugin_install", { method: "POST", body })).json();
}"""

FAILING_INSTALL = (REPO / "hooks.py").read_text().replace('_load("admin.lifecycle").install()', "raise KeyError")


def install(tab, archive):
    assert tab.page.evaluate(UPLOAD, base64.b64encode(Path(archive).read_bytes()).decode())["success"]
    tab.page.reload()
    tab.ready()


def upgrade(tab, archive):
    with tab.page.expect_file_chooser() as chooser:
        tab.page.get_by_role("button", name="Upgrade from a ZIP").click()
    chooser.value.set_files(archive)
    tab.page.locator(".confirm-dialog").get_by_role("button", name="Upgrade").click()


def state(tab):
    health = tab.route("health")
    return health["version"], health["indent"], tab.route("stats")["outcomes"]["repaired"]


def test_two_upgrades_keep_the_settings_and_counts_and_a_bad_zip_changes_nothing(browser, tmp_path):
    old = releases.zip_of_commit("9a1ccf4", tmp_path)
    manifest = (REPO / "plugin.yaml").read_text()
    version = re.search(r"version: (.*)", manifest)[1]
    with contextlib.closing(WebUi(tmp_path, plugin=None)) as ui:
        tab = Tab(browser, ui)
        tab.ready()
        install(tab, old)
        tab.route("config", {"indent": 1})
        tab.run([LS + "}"])
        assert state(tab) == ("1.1.0", 1, 1)

        renaming = {"path": str(ui.plugin), "newName": ".misformat_guard.old", "currentPath": str(ui.plugin.parent)}
        assert "error" not in tab.api("/rename_work_dir_file", renaming)
        install(tab, releases.zip_of_checkout(tmp_path))
        assert state(tab) == (version, 1, 1)

        tab.open_dashboard()
        tab.page.locator(".mg-upgrade").scroll_into_view_if_needed()
        tab.screenshots("upgrade")
        for archive, said in (
            (REPO / "LICENSE", "not a ZIP of Misformat Guard"),
            (releases.zip_of_checkout(tmp_path, {"plugin.yaml": "name: another"}), "not a ZIP of Misformat Guard"),
            (releases.zip_of_checkout(tmp_path, {"hooks.py": "def install(:"}), "hooks.py fails with SyntaxError"),
            (releases.zip_of_checkout(tmp_path, {"helpers/review.py": "import absent"}), "cannot be loaded"),
            (releases.zip_of_checkout(tmp_path, {"hooks.py": FAILING_INSTALL}), "failed with KeyError"),
        ):
            with tab.page.expect_response("**/misformat_guard/install", timeout=120_000) as answered:
                upgrade(tab, archive)
            assert said in answered.value.json()["error"]
            assert state(tab) == (version, 1, 1)
        expect(tab.page.get_by_text("failed with KeyError").first).to_be_attached()

        with tab.page.expect_event("load", timeout=60_000):
            upgrade(tab, releases.zip_of_checkout(tmp_path, {"plugin.yaml": manifest.replace(version, "9.0.0")}))
        tab.ready()
        assert tab.run([LS + "}"]).tools == [LS_CALL] and state(tab) == ("9.0.0", 1, 2)

        assert tab.api("/plugins", {"action": "delete_plugin", "plugin_name": "misformat_guard"})["ok"]
        assert list(ui.plugin.parent.glob("*misformat_guard*")) == []
        assert tab.api("/settings_get")["settings"]["max_consecutive_unusable_responses"] == 2
        tab.context.close()


def test_an_upgrade_from_1_2_0_through_its_dashboard_keeps_all_records(browser, tmp_path):
    def records():
        stats = tab.route("stats")
        incidents = {file.name: file.read_bytes() for file in ui.plugin.glob("stats/incidents/*")}
        counted = {name: count for name, count in stats["counters"].items() if count}
        return tab.route("health")["indent"], counted, stats["outcomes"], stats["hours"], stats["events"], incidents

    old = releases.zip_of_commit("c1cd7f4", tmp_path)
    with contextlib.closing(WebUi(tmp_path, plugin=None)) as ui:
        tab = Tab(browser, ui)
        tab.ready()
        install(tab, old)
        tab.route("config", {"indent": 1, "degeneracy.mode": "refuse"})
        tab.run([LS + "}", write(LOOPING_FILE)])
        before = records()
        tab.open_dashboard()
        with tab.page.expect_event("load", timeout=90_000):
            upgrade(tab, releases.zip_of_checkout(tmp_path))
        tab.ready()
        assert tab.route("health")["version"] != "1.2.0"
        assert all(before)
        assert records() == before
        assert tab.run([LS + "}"]).tools == [LS_CALL]
        assert tab.route("health")["errors"] == []
        tab.context.close()
