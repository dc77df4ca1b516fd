"""The dashboard, the settings form and the routes, in Chromium."""

import contextlib
import json

from harness.provider import Script
from harness.tab import Tab
from harness.webui import WebUi
from misformat_guard import settings
from playwright.sync_api import expect
from replies import LS, LS_CALL, REFUSED, call, raw_shell, shell

MARKUP = "<img id=planted src=x>"


def tile(tab, outcome):
    return tab.page.locator(f"[data-tile={outcome}] b")


def test_the_dashboard_from_empty_to_reset(tab):
    tab.route("reset")
    tab.plugin_card().get_by_role("button", name="Open").click()
    expect(tab.page.get_by_text("No replies yet")).to_be_visible()
    tab.screenshots("empty")
    tab.close_modal()
    tab.close_modal()

    tab.ui.name_chat_model("large-model")
    tab.run([shell(f"ls {n}") for n in range(9)] + [f"```json\n{LS}\n```"])
    tab.ui.name_chat_model("small-model")
    tab.run([REFUSED, raw_shell('echo "a"'), LS + shell("pwd"), raw_shell('git commit -m "Add soup"'), "Done."])
    tab.open_dashboard()
    expect(tile(tab, "repaired")).to_have_text("3")
    expect(tab.page.locator(".mg-models tbody tr").first).to_contain_text(
        "small-model 5 80% unescaped quotes", use_inner_text=True
    )
    tab.page.locator(".mg-event > button").first.click()
    expect(tab.page.locator(".mg .added")).to_have_text(["\\", "\\"])
    tab.screenshots("dashboard", 1100)
    tab.page.get_by_label("A model's reply").fill(raw_shell(r"grep '\d+' f"))
    tab.page.get_by_role("button", name="Check").click()
    expect(tab.page.locator(".mg-verdict")).to_have_text("repaired: lone backslashes")
    expect(tab.page.locator(".mg-check").first).to_contain_text("seen to fire")

    tab.ui.provider.script = Script([LS + "}"])
    tab.api("/message_async", {"text": "again", "context": tab.chat})
    expect(tile(tab, "repaired")).to_have_text("4")
    tab.wait()
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Export JSON").click()
    assert json.loads(download.value.path().read_text())["outcomes"]["repaired"] == 4
    tab.page.get_by_role("button", name="Reset", exact=True).click()
    tab.page.locator(".confirm-dialog").get_by_role("button", name="Reset").click()
    expect(tile(tab, "repaired")).to_have_text("0")


def test_polling_pauses_while_hidden_and_stops_when_closed(tab):
    def polls_in_half_a_minute():
        tab.page.wait_for_timeout(500)
        before = tab.page.evaluate("Alpine.store('misformatGuard')._latest")
        tab.page.clock.run_for(30_000)
        return tab.page.evaluate("Alpine.store('misformatGuard')._latest") - before

    def set_hidden(hidden):
        script = "Object.defineProperty(document, 'hidden', {value, configurable: true})"
        tab.page.evaluate(f"value => {{ {script}; document.dispatchEvent(new Event('visibilitychange')) }}", hidden)

    tab.page.clock.install()
    tab.open_dashboard()
    assert polls_in_half_a_minute() >= 6
    set_hidden(True)
    assert polls_in_half_a_minute() == 0
    set_hidden(False)
    assert polls_in_half_a_minute() >= 6
    tab.close_modal()
    expect(tab.page.locator(".mg")).to_have_count(0)
    assert polls_in_half_a_minute() == 0


def test_the_dashboard_says_when_it_cannot_load_and_recovers(tab):
    tab.page.route("**/misformat_guard/stats", lambda route: route.abort())
    tab.open_dashboard()
    expect(tab.page.get_by_text("The statistics could not be loaded")).to_be_visible()
    tab.screenshots("error")
    tab.page.unroute("**/misformat_guard/stats")
    expect(tile(tab, "clean")).to_be_visible()


def test_model_text_stays_text(tab):
    tab.ui.name_chat_model(MARKUP)
    tab.route("config", {"check_calls_enabled": False})
    tab.run([call(MARKUP, **{MARKUP: MARKUP}) + "}"])
    tab.ui.name_chat_model("chat")
    tab.open_dashboard()
    tab.page.locator(".mg-event > button").first.click()
    for place in (".mg-models", ".mg-source", ".mg-pair"):
        expect(tab.page.locator(place).first).to_contain_text(MARKUP)
    assert tab.page.locator(".mg #planted").count() == 0


def test_the_toggle_in_the_plugin_list(tab):
    for tools in ([], [LS_CALL]):
        with tab.page.expect_response("**/api/plugins"):
            tab.plugin_card().locator(".toggler").click()
        tab.close_modal()
        assert tab.run([f"I'll look.\n{LS}"]).tools == tools


def test_a_per_agent_override_changes_only_that_agent_and_loses_no_key(tab):
    (tab.ui.plugin / "config.json").write_text('\ufeff{"indent": "2", "mine": 1, "cascade": {"trigger": 3}}')
    tab.plugin_card().get_by_role("button", name="Config").click()
    expect(tab.page.get_by_label("Give up after")).to_have_value("8")
    tab.screenshots("settings", 1100)
    for button in tab.page.locator(".mg-more").all():
        button.click()
    groups = {
        f"{key}.{inner}" if isinstance(value, dict) else key
        for key, value in settings.defaults().items()
        for inner in (value if isinstance(value, dict) else [0])
    }
    assert {field.get_attribute("data-setting") for field in tab.page.locator("[data-setting]").all()} == groups

    with tab.page.expect_response("**/misformat_guard/form"):
        tab.page.locator(".plugin-settings-toolbar-item", has_text="Agent profile").locator("select").select_option(
            "developer"
        )
    expect(tab.page.get_by_label("Utility model: start at")).to_have_value("3")
    tab.page.get_by_label("Give up after").fill("1")
    tab.page.get_by_role("button", name="Save", exact=True).click()
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    saved = json.loads((tab.ui.root / "usr/agents/developer/plugins/misformat_guard/config.json").read_text())
    assert saved == settings.merged(
        settings.defaults(), {"indent": 2, "mine": 1, "cascade.trigger": 3, "give_up_after": 1}
    )

    tab.close_modal()
    script = tab.run([REFUSED, call("call_subordinate", message="go", profile="developer", reset=True), REFUSED])
    assert len(script.requests) == 4 and "after 1 unusable" in json.dumps(script.requests[-1])


def test_the_originals_routes(tab):
    names = "misformats repairs repair_failures aborts cascade_attempts cascade_calls cascade_repairs cascade_failures"
    for route in ("reset", "stats", "health"):
        answer = tab.route(route)
        assert answer["ok"] and all(answer["counters"][f"{name}_total"] == 0 for name in names.split())
    assert (answer["version"], answer["cascade"]["mode"], answer["enabled"]) == ("1.0.0", "utility_repair", True)
    assert tab.route("config", {"cascade.trigger": "2", "verbose": True})["updated"] == ["cascade.trigger", "verbose"]
    assert tab.route("config", {"tool_repeat_warn_threshold": 0})["ok"]
    assert "indent" in tab.route("config", {"indent": "wide"})["error"]
    config = tab.route("config")["config"]
    assert (
        config["cascade"]["trigger"],
        config["verbose"],
        config["tool_repeat_warn_threshold"],
        config["indent"],
    ) == (2, True, 0, 4)


def test_every_route_is_behind_login_and_csrf(browser, tmp_path):
    with contextlib.closing(WebUi(tmp_path, password="sourdough")) as ui:
        requests = Tab(browser, ui).context.request
        routes = [f"{ui.url}/api/plugins/misformat_guard/{file.stem}" for file in (ui.plugin / "api").glob("*.py")]
        assert {requests.post(route, data={}, max_redirects=0).status for route in routes} == {302}
        requests.post(f"{ui.url}/login", form={"username": "tester", "password": "sourdough"})
        assert {requests.post(route, data={}, max_redirects=0).status for route in routes} == {403}
