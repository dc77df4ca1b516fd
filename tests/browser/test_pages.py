"""The dashboard, the routes and the install, in Chromium."""

import contextlib
import json
import subprocess

from harness.host import until
from harness.provider import Script
from harness.scratch import copy_plugin
from harness.tab import Tab
from harness.webui import WebUi
from misformat_guard import cases
from playwright.sync_api import expect
from replies import CUT, LOOPING_FILE, LS, LS_CALL, REFUSED, call, raw_shell, shell, write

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
        "small-model mostly: unescaped quotes 1 0 0% 5 2 40% 2 40% 2 about", use_inner_text=True
    )
    tab.page.locator(".mg-event > button").first.click()
    expect(tab.page.locator(".mg .added")).to_have_text(["\\", "\\"])
    tab.screenshots("dashboard", 1100)
    tab.page.get_by_label("A model's reply").fill(raw_shell(r"grep '\d+' f"))
    tab.page.get_by_role("button", name="Check", exact=True).click()
    expect(tab.page.locator(".mg-verdict")).to_have_text("repaired: lone backslashes")
    tab.page.get_by_label("A model's reply").press("x")
    expect(tab.page.locator(".mg-verdict")).to_have_count(0)
    expect(tab.page.locator(".mg-check", has_text="Connection")).to_contain_text("points of its work")

    tab.ui.provider.script = Script([LS + "}"])
    tab.api("/message_async", {"text": "again", "context": tab.chat})
    expect(tile(tab, "repaired")).to_have_text("4")
    tab.wait()
    assert json.loads(tab.export())["outcomes"]["repaired"] == 4
    tab.page.get_by_role("button", name="Reset", exact=True).click()
    tab.page.locator(".confirm-dialog").get_by_role("button", name="Reset").click()
    expect(tile(tab, "repaired")).to_have_text("0")


def test_a_blocked_call_a_stop_and_the_link_to_their_chat(tab):
    tab.route("reset")
    tab.route("config", {"degeneracy.mode": "refuse"})
    tab.run([write(LOOPING_FILE) + "}", *(shell("make", f"Try {n}") for n in range(5))], result="Error: no")
    chat = tab.chat
    tab.new_chat()
    tab.plugin_card().get_by_role("button", name="Open").click()
    expect(tab.page.locator(".mg-outcome")).to_have_text(["loop", "loop", "blocked"])
    expect(tile(tab, "blocked")).to_have_text("1")
    tab.page.locator(".mg-event > button").last.click()
    expect(tab.page.locator(".mg-event").last).to_contain_text("it did not run")
    tab.screenshots("events", 1300)
    tab.page.set_viewport_size({"width": 390, "height": 900})
    for cell in tab.page.locator(".mg-models tbody td").all():
        box = cell.bounding_box()
        assert box["width"] > 20 and box["x"] + box["width"] <= 390
    tab.page.locator(".mg-event").first.get_by_role("link").click()
    expect(tab.page.locator(".modal")).to_have_count(0)
    assert tab.page.evaluate("Alpine.store('chats').selected") == chat


def test_the_status_says_what_is_off(tab):
    tab.route("config", {"primary_cascade_enabled": False, "process_tools_fallback": False, "stats_enabled": False})
    tab.open_dashboard()
    expect(tab.page.locator(".mg-status").first).to_contain_text("On; repair is off; statistics are off")


def test_an_install_from_git_and_an_audit_of_the_chats_from_before(browser, tmp_path):
    repo = tmp_path / "misformat_guard"
    copy_plugin(repo)
    for command in ("init -q", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm Plugin"):
        subprocess.run(["git", "-C", repo, *command.split()], check=True)
    with contextlib.closing(WebUi(tmp_path, plugin=None)) as ui:
        tab = Tab(browser, ui)
        tab.ready()
        assert tab.run([LS, f"I'll look.\n{shell('pwd')}"]).tools == [LS_CALL]
        tab.run([shell("make", f"Try {n}") for n in range(9)], result="Error: no")
        tab.run([LS, CUT])
        tab.page.locator("#header-plugins").click()
        tab.page.get_by_role("button", name="Install").click()
        tab.page.get_by_role("tab", name="Git").click()
        tab.page.get_by_placeholder("my-plugin.git").fill(repo.as_uri())
        tab.page.get_by_role("button", name="Clone & Install").click()
        with tab.page.expect_response("**/plugin_install", timeout=120_000) as installed:
            tab.page.locator(".confirm-dialog .confirm").click()
        assert installed.value.json()["success"]
        tab.page.reload()
        tab.ready()

        tab.plugin_card().get_by_role("button", name="Open").click()
        tab.page.get_by_role("button", name="Audit saved chats").click()
        expect(tab.page.locator(".mg-audit .mg-tile b")).to_have_text(["12", "1", "1", "0", "0", "2", "1"])
        worst = tab.page.locator(".mg-worst")
        expect(worst).to_contain_text("the same failing call 0 0 0 0 0 1", use_inner_text=True)
        expect(tab.page.locator(".mg-check", has_text="Finish the install")).to_have_count(0)
        assert tab.api("/settings_get")["settings"]["max_consecutive_unusable_responses"] == 5
        tab.page.locator(".mg-audit").scroll_into_view_if_needed()
        tab.screenshots("audit-after-install", 1250)
        tab.page.locator(".mg-worst").get_by_role("link").first.click()
        expect(tab.page.locator(".modal")).to_have_count(0)
        script = tab.begin([f"I'll look.\n{LS}"])
        assert until(lambda: script.tools) == [LS_CALL]
        tab.context.close()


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
    for place in (".mg-models", ".mg-source", ".mg-event .mg-pair"):
        expect(tab.page.locator(place).first).to_contain_text(MARKUP)
    assert tab.page.locator(".mg #planted").count() == 0


def test_the_toggle_in_the_plugin_list(tab):
    for tools in ([], [LS_CALL]):
        with tab.page.expect_response("**/api/plugins"):
            tab.plugin_card().locator(".toggler").click()
        tab.close_modal()
        assert tab.run([f"I'll look.\n{LS}"]).tools == tools


def test_the_originals_routes(tab):
    names = "misformats repairs repair_failures aborts cascade_attempts cascade_calls cascade_repairs cascade_failures"
    for route in ("reset", "stats"):
        answer = tab.route(route)
        assert answer["ok"] and all(answer["counters"][f"{name}_total"] == 0 for name in names.split())
    answer = tab.route("health")
    assert (answer["version"], answer["cascade"]["mode"], answer["enabled"]) == ("1.3.0", "utility_repair", True)
    assert tab.route("config", {"cascade.trigger": "2", "verbose": True})["stored_keys"] == ["cascade", "verbose"]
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


def test_watching_only_and_saving_a_case(tab):
    tab.route("reset")
    tab.route("config", {"watch_only": True})
    tab.run([f"```json\n{LS}\n```", *(shell("make", f"Try {n}") for n in range(5)), CUT], result="Error: no")
    tab.open_dashboard()
    expect(tab.page.locator(".mg-notice").first).to_contain_text("only watching")
    expect(tab.page.locator(".mg-outcome")).to_have_text(["would refuse", "would stop", "would warn", "would repair"])
    tab.screenshots("watching", 1100)
    expect(tab.page.locator("[data-tile=repaired] b")).to_have_text("1")
    tab.page.get_by_role("button", name="Acted").click()
    expect(tab.page.locator("[data-tile=repaired] b")).to_have_text("0")
    expect(tab.page.locator(".mg-outcome")).to_have_count(0)
    tab.page.get_by_role("button", name="Only watched").click()
    with tab.page.expect_download() as download:
        tab.page.get_by_label("Save as a case file").nth(1).click()
    case = json.loads(download.value.path().read_text())
    assert cases.replay(case) == case["verdict"] == {"verdict": "stop", "rule": "failing", "count": 4}


def test_a_fault_of_the_set_up_stands_beside_its_model_and_a_hand_over_in_the_chat(tab):
    tab.route("reset")
    tab.ui.set_presets({"kwargs": {"a0_api_mode": "chat", "stop": ["}"]}}, Large={"provider": "other", "name": "large"})
    try:
        tab.plugin_card().get_by_role("button", name="Config").click()
        choice = tab.page.get_by_label("Hand over to")
        expect(choice.locator("option")).to_have_text(["Nobody", "Default", "Large"])
        choice.select_option("Large")
        choice.scroll_into_view_if_needed()
        tab.screenshots("hand-over-form")
        tab.page.get_by_role("button", name="Save").last.click()
        until(lambda: tab.route("config")["config"]["hand_over"]["preset"] == "Large")
        tab.page.reload()
        tab.ready()
        tab.run([CUT, CUT, LS])
        expect(tab.page.locator("#chat-history")).to_contain_text("Handed over to Large")
        tab.screenshots("hand-over-chat")
        tab.open_dashboard()
        expect(tab.page.locator(".mg-models .mg-advice")).to_contain_text('stop is ["}"]')
        tab.screenshots("set-up", 1200)
        tab.page.get_by_role("link", name="Open the presets").click()
        expect(tab.page.locator(".modal-title").last).to_contain_text("Preset")
    finally:
        tab.ui.set_presets()
