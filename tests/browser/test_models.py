"""Which model to trust: the ranking, the advice and the check of a preset, in Chromium."""

import json
import threading

from harness.host import until
from harness.provider import Reply, Script
from playwright.sync_api import expect
from replies import LS, REFUSED, answer, raw_shell, shell


def rows(tab):
    return tab.page.locator(".mg-models tbody")


def start_check(tab, replies):
    script = tab.ui.provider.script = Script(replies)
    tab.open_dashboard()
    tab.page.get_by_role("button", name="Check this model").click()
    expect(tab.page.locator(".mg-cost")).to_contain_text("This sends 7 requests to Default: about")
    assert script.requests == []
    tab.screenshots("cost")
    tab.page.get_by_role("button", name="Start", exact=True).click()
    return script


def test_a_model_that_is_stopped_ranks_below_one_that_is_refused_and_its_advice_opens_the_setting(tab):
    tab.route("reset")
    tab.ui.name_chat_model("untidy-model")
    tab.run([REFUSED, LS, REFUSED, raw_shell('echo "a"')])
    tab.ui.name_chat_model("talking-model")
    tab.run([answer("I have done it.")])
    tab.ui.name_chat_model("looping-model")
    for _ in range(2):
        tab.run([shell("make", f"Try {n}") for n in range(5)], result="Error: no")
    tab.run([LS])
    tab.ui.name_chat_model("chat")
    assert {row["model"].rpartition("/")[2]: row["turns"] for row in tab.route("stats")["models"]} == {
        "looping-model": {"answered": 1, "answered_without_tool": 0, "stopped": 2, "handed_over": 0},
        "talking-model": {"answered": 0, "answered_without_tool": 1, "stopped": 0, "handed_over": 0},
        "untidy-model": {"answered": 1, "answered_without_tool": 0, "stopped": 0, "handed_over": 0},
    }
    tab.open_dashboard()
    expect(rows(tab)).to_contain_text(["stuck in 2 of 3 turns", "1 with no tool", "untidy-model"])
    expect(tab.page.locator(".mg-models .mg-advice")).to_have_count(1)
    tab.screenshots("models", 1250)
    tab.page.get_by_role("link", name="Open the setting").click()
    expect(tab.page.locator("[data-setting]")).to_have_count(1)
    expect(tab.page.get_by_label("Hand over to")).to_be_in_viewport()
    tab.screenshots("advised")


def test_a_check_states_its_cost_reports_each_reply_and_runs_no_tool(tab):
    tab.route("reset")
    chats = len(tab.api("/poll")["contexts"])
    tasks = [
        answer("Bonjour"),
        shell("df -h"),
        raw_shell(r"grep '\d+' f"),
        LS + shell("pwd"),
        "<b id=planted>Done.</b>",
    ]
    script = start_check(tab, [*tasks, '{"loaf": "rye"}', "One, two, three."])
    section = tab.page.locator(".mg-model-check")
    expect(section).to_contain_text("valid JSON: yes. It can continue a cut-off reply: no.", use_inner_text=True)
    expect(section.locator(".mg-summary")).to_contain_text("2 valid, 1 mended, 1 refused, 1 plain text.")
    section.get_by_text("Quotes and lines").click()
    expect(section).to_contain_text("<b id=planted>", use_inner_text=True)
    tab.screenshots("model-check", 1100)
    assert len(script.requests) == 7 and script.tools == script.utility_requests == []
    assert tab.route("stats")["models"] == [] and len(tab.api("/poll")["contexts"]) == chats
    tab.close_modal()
    assert tab.run([]).requests[0]["messages"][0] == script.requests[0]["messages"][0]


def test_a_check_can_be_cancelled(tab):
    cancelled = threading.Event()

    def stalls_at_the_second(number, body):
        if number:
            cancelled.wait(60)
        return LS

    script = start_check(tab, stalls_at_the_second)
    expect(tab.page.locator(".mg-summary")).to_contain_text("request 2 of 7")
    until(lambda: len(script.requests) == 2)
    tab.screenshots("checking")
    tab.page.get_by_role("button", name="Cancel", exact=True).click()
    expect(tab.page.locator(".mg-summary")).to_contain_text("cancelled after 1 of 7 requests")
    cancelled.set()
    tab.page.wait_for_timeout(2000)
    assert len(script.requests) == 2


def test_a_check_names_a_fault_of_the_set_up(tab):
    tab.ui.set_presets({"kwargs": {"a0_api_mode": "chat", "stop": ["}"]}})
    try:
        start_check(tab, [LS[:-2]] * 5 + [Reply("", status=400)] * 2)
        section = tab.page.locator(".mg-model-check")
        expect(section).to_contain_text("valid JSON: no. It can continue a cut-off reply: no.", use_inner_text=True)
        expect(section.locator(".mg-advice")).to_contain_text(f"stop is {json.dumps(['}'])}")
    finally:
        tab.ui.set_presets()


def test_a_check_ends_at_a_request_that_fails(tab):
    script = start_check(tab, [Reply("", status=401, error="no such key")])
    expect(tab.page.locator(".mg-model-check .mg-advice")).to_contain_text("no such key")
    assert len(script.requests) == 1
    assert "does not exist" in tab.route("check_model", {"action": "start", "project": "../x"})["error"]
    assert not tab.route("check_model", {"action": "cost", "preset": "Nothing"})["ok"]
