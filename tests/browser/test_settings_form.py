"""The settings form, in Chromium."""

import json

import pytest
from harness.host import until
from misformat_guard import settings
from playwright.sync_api import Error, expect
from replies import REFUSED, call

PATTERNS = ["^boom", "^bang", "^crash"]
COMMON = """enabled watch_only plain_text text_around_call cascade.mode tool_repeat_ignored_tools degeneracy.mode
degeneracy.allow_tools budget.max_requests budget.max_minutes budget.max_tokens hand_over.preset"""


def open_form(tab):
    module = "/components/plugins/plugin-settings-store.js"
    tab.page.evaluate(f"import('{module}').then(({{store}}) => void store.openConfig('misformat_guard'))")


def unfold(tab):
    tab.page.get_by_role("button", name="Advanced").click()


def save(tab):
    tab.page.get_by_role("button", name="Save", exact=True).click()


def field(tab, key):
    return tab.page.locator(f'[data-setting="{key}"]')


def test_twelve_settings_come_first_and_a_search_finds_the_folded_ones(tab):
    tab.plugin_card().get_by_role("button", name="Config").click()
    expect(tab.page.locator(".mg-key")).to_have_text(COMMON.split())
    tab.screenshots("settings", 1100)
    tab.page.get_by_role("button", name="Advanced").scroll_into_view_if_needed()
    tab.screenshots("folded", 1100)
    tab.page.get_by_label("Search the settings").fill("give up")
    tab.page.get_by_label("Give up after").fill("3")
    tab.page.get_by_label("Search the settings").fill("")
    expect(field(tab, "give_up_after")).to_have_count(0)
    unfold(tab)
    expect(tab.page.get_by_label("Give up after")).to_have_value("3")
    tab.page.get_by_label("Give up after").scroll_into_view_if_needed()
    tab.screenshots("advanced", 1500)
    unfold(tab)
    save(tab)
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    assert json.loads((tab.ui.plugin / "config.json").read_text()) == {"give_up_after": 3}


def test_a_per_agent_override_changes_only_that_agent_and_loses_no_key(tab):
    (tab.ui.plugin / "config.json").write_text('\ufeff{"indent": "2", "mine": 1, "cascade": {"trigger": 3}}')
    tab.plugin_card().get_by_role("button", name="Config").click()
    unfold(tab)
    expect(tab.page.get_by_label("Give up after")).to_have_value("8")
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
    assert saved == {"indent": 2, "mine": 1, "cascade": {"trigger": 3}, "give_up_after": 1}

    tab.close_modal()
    script = tab.run([REFUSED, call("call_subordinate", message="go", profile="developer", reset=True), REFUSED])
    assert len(script.requests) == 4 and "after 1 unusable" in json.dumps(script.requests[-1])


def test_bad_values_are_refused_at_their_fields(tab):
    file = tab.ui.plugin / "config.json"
    tab.route("config", {"tool_repeat_error_patterns": PATTERNS})
    before = file.read_text()
    open_form(tab)
    unfold(tab)
    tab.page.get_by_label("Give up after").fill("-3")
    patterns = field(tab, "tool_repeat_error_patterns")
    patterns.locator("textarea").fill("\n".join([*PATTERNS, "error (code"]))
    unfold(tab)
    save(tab)
    expect(field(tab, "give_up_after")).to_contain_text("This is too low: it must be a whole number of 0 or more.")
    expect(field(tab, "give_up_after")).to_be_in_viewport()
    expect(patterns).to_contain_text("bad regular expression as entry 4")
    tab.screenshots("refused")
    assert file.read_text() == before

    tab.page.get_by_label("Give up after").fill("3")
    patterns.locator("textarea").fill("\n".join([*PATTERNS, r"error \(code"]))
    expect(field(tab, "give_up_after").locator(".mg-complaint")).to_have_text("")
    save(tab)
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    saved = json.loads(file.read_text())
    assert (saved["give_up_after"], saved["tool_repeat_error_patterns"]) == (3, [*PATTERNS, r"error \(code"])

    with pytest.raises(Error):
        body = {"action": "save_config", "plugin_name": "misformat_guard", "settings": {"give_up_after": -3}}
        tab.api("/plugins", body)
    assert json.loads(file.read_text()) == saved


def test_a_bad_stored_value_is_shown_and_not_erased(tab):
    file, stored = tab.ui.plugin / "config.json", {"tool_repeat_error_patterns": [*PATTERNS, "error (code"]}
    file.write_text(json.dumps(stored))
    open_form(tab)
    patterns = field(tab, "tool_repeat_error_patterns")
    expect(patterns.locator("textarea")).to_have_value("\n".join(stored["tool_repeat_error_patterns"]))
    expect(patterns).to_contain_text("The default is in use")
    save(tab)
    expect(tab.page.get_by_text("Nothing was saved")).to_have_count(1)
    assert json.loads(file.read_text()) == stored

    tab.page.get_by_role("button", name="Reset to default").click()
    tab.page.locator(".confirm-dialog").get_by_role("button", name="Reset").click()
    expect(patterns.locator(".mg-complaint")).to_have_text("")


def test_a_file_that_cannot_be_read_is_named_and_kept(tab):
    (tab.ui.plugin / "config.json").write_text('{"give_up_after": 3,, }')
    open_form(tab)
    expect(tab.page.locator(".plugin-settings-error")).to_contain_text("config.json cannot be read")
    tab.screenshots("unreadable")
    save(tab)
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    assert [file.read_text() for file in tab.ui.plugin.glob("config.json.unreadable-*")] == ['{"give_up_after": 3,, }']


def test_nothing_can_be_edited_or_saved_before_the_settings_have_come(tab):
    open_form(tab)
    expect(tab.page.get_by_label("Model requests")).to_have_value("0")
    tab.close_modal()
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    held = []
    tab.page.route("**/misformat_guard/form", lambda route: held.append(route), times=1)
    open_form(tab)
    expect(tab.page.locator(".mg-config")).to_contain_text("Loading settings")
    save(tab)
    assert tab.page.locator("[data-setting]").count() == 0 and not (tab.ui.plugin / "config.json").exists()
    held[0].continue_()
    expect(tab.page.get_by_label("Model requests")).to_have_value("0")


@pytest.mark.parametrize("typed", ["100.000", "100,000", "1.000.000"])
def test_a_setting_is_found_by_its_key_and_a_grouped_number_is_not_guessed_at(tab, typed):
    open_form(tab)
    tab.page.get_by_label("Search the settings").fill("budget.max_tokens")
    expect(tab.page.locator(".mg-key")).to_have_text(["budget.max_tokens"])
    field(tab, "budget.max_tokens").locator("input").fill(typed)
    save(tab)
    expect(field(tab, "budget.max_tokens")).to_contain_text("write it without one")
    tab.screenshots("search")
    assert not (tab.ui.plugin / "config.json").exists()
    field(tab, "budget.max_tokens").locator("input").fill("100000")
    save(tab)
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    assert tab.route("config")["config"]["budget"]["max_tokens"] == 100_000


@pytest.mark.parametrize("lost", ["**/api/plugins/misformat_guard/form", "**/api/plugins"])
def test_a_save_that_fails_says_so_in_sight_and_keeps_the_changes(tab, lost):
    open_form(tab)
    unfold(tab)
    tab.page.get_by_label("Give up after").fill("3")
    tab.page.route(lost, lambda route: route.abort())
    save(tab)
    expect(tab.page.locator(".plugin-settings-error")).to_contain_text("Nothing was saved")
    expect(tab.page.locator(".plugin-settings-error")).to_be_in_viewport()
    tab.screenshots("not-saved")
    tab.page.unroute(lost)
    save(tab)
    expect(tab.page.locator(".mg-config")).to_have_count(0)
    assert tab.route("config")["config"]["give_up_after"] == 3


def test_nobody_is_saved_as_no_preset(tab):
    tab.route("config", {"hand_over.preset": "Default"})
    tab.plugin_card().get_by_role("button", name="Config").click()
    tab.page.get_by_label("Hand over to").select_option(label="Nobody")
    save(tab)
    until(lambda: tab.route("config")["config"]["hand_over"]["preset"] != "Default")
    assert tab.route("config")["config"]["hand_over"]["preset"] == ""
