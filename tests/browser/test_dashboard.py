"""The dashboard's test box, events, audit and Health, and the manual, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect
from replies import CUT, LOOPING_FILE, LS, REFUSED, YAML_LS, answer, call, raw_shell, shell, write

BUSY = "[SYSTEM: Terminal session 0 might be still running. Check previous outputs and decide whether to reset.]"
DIFF = """async (pairs) => {
  const { diff } = await import("/plugins/misformat_guard/webui/diff.js");
  const marked = (runs) => runs.filter((run) => run.changed).map((run) => run.text);
  return pairs.map(([a, b]) => Object.values(diff(a, b)).map(marked));
}"""


def next_step(tab, text):
    tab.page.get_by_label("A model's reply").fill(text)
    tab.page.get_by_role("button", name="Check", exact=True).click()
    return tab.page.locator(".mg-next")


def toggle(tab, enabled):
    tab.api("/plugins", {"action": "toggle_plugin", "plugin_name": "misformat_guard", "enabled": enabled})


def test_the_test_box_says_what_a_chat_would_do_next_in_the_chosen_scope(tab):
    tab.project("bakery")
    tab.project_config("bakery").write_text('{"continue_cut_off": 0, "text_around_call": "run"}')
    tab.open_dashboard()
    around = f"Ich sehe nach.\n{LS}"
    for text, said in (
        (LS, "The call would run"),
        (around, "confirm the call"),
        (write(LOOPING_FILE), "You would be asked"),
        (YAML_LS, "The utility model"),
        (CUT, "asked for the rest"),
    ):
        expect(next_step(tab, text)).to_contain_text(said)
    tab.page.locator(".mg-reply-check .mg-pair").scroll_into_view_if_needed()
    tab.screenshots("test-box")
    tab.page.locator(".mg-reply-check").get_by_label("Project").select_option("Bakery")
    expect(tab.page.locator(".mg-next")).to_have_count(0)
    expect(next_step(tab, CUT)).to_contain_text("would be asked again")
    expect(next_step(tab, around)).to_contain_text("The call would run")
    toggle(tab, False)
    try:
        expect(next_step(tab, LS + "}")).to_contain_text("switched off here")
    finally:
        toggle(tab, True)


def test_a_secret_that_is_stored_while_its_event_is_open_leaves_the_page_and_the_export(tab):
    secret = "sk-stored-later-123"
    delegation = json.loads(call("call_subordinate", message=f"Use {secret}", reset=True))
    tab.run([call("parallel", tool_calls=[delegation]), shell(f"login {secret}") + "}"])
    tab.open_dashboard()
    event = tab.page.locator(".mg-event").first
    event.get_by_role("button").first.click()
    expect(event.locator("pre").first).to_contain_text(secret)
    expect(event.get_by_role("link")).to_contain_text(secret)
    tab.project("shop", secrets=f"KEY={secret}")
    assert "stored-later" not in tab.export()
    expect(event.locator("pre").first).to_contain_text("login §§secret(KEY)")
    expect(event.get_by_role("link")).to_have_text("Use §§secret(KEY)")
    assert "stored-later" not in tab.page.locator(".mg").first.inner_html()


def test_a_global_secret_that_a_project_shadows_is_not_written_down(tab):
    (tab.ui.root / "usr/secrets.env").write_text("TOKEN=sk-the-global-one-456\n")
    tab.project("mill", secrets="TOKEN=sk-the-projects-own-789")
    tab.chat = tab.new_chat()
    tab.api("/projects", {"action": "activate", "context_id": tab.chat, "name": "mill"})
    tab.ui.provider.script.replies = lambda number, body: (
        shell("login sk-the-global-one-456 sk-the-projects-own-789") + "}"
    )
    tab.route("reset")
    tab.route("config", {"budget.max_requests": 1})
    tab.type("Log in")
    tab.open_dashboard()
    expect(tab.page.locator(".mg-outcome", has_text="repaired")).to_have_count(1)
    tab.wait()
    stored = b"".join(file.read_bytes() for file in (tab.ui.plugin / "stats").glob("ledger*"))
    assert "login §§secret(TOKEN) §§secret(MILL/TOKEN)".encode() in stored and b"sk-the-" not in stored


def test_the_repair_in_the_middle_of_a_long_reply_is_shown_and_nothing_else(tab):
    lines = [f"echo step {n * n} of the long job; " for n in range(220)]
    tab.run([raw_shell("".join([*lines[:110], 'echo "half way"; ', *lines[110:]]))])
    tab.open_dashboard()
    tab.page.locator(".mg-event > button").first.click()
    expect(tab.page.locator(".mg .added")).to_have_text(["\\", "\\"])
    expect(tab.page.locator(".mg .removed")).to_have_count(0)
    expect(tab.page.locator(".mg-event pre").first).to_contain_text('echo "half way"')
    tab.page.locator(".mg .added").first.scroll_into_view_if_needed()
    tab.screenshots("long-repair")


def test_only_what_differs_is_marked(tab):
    many = " ".join(map(str, range(5000)))
    pairs = [
        ("", ""),
        ("a b", "a\n b"),
        ("", "a"),
        ("a b c", "c"),
        ("x a b", "a b y"),
        ("a\nb", "a\\nb"),
        (f"a {many} z", "a z"),
    ]
    assert tab.page.evaluate(DIFF, pairs) == [
        [[], []],
        [[], []],
        [[], ["a"]],
        [["a b"], []],
        [["x"], ["y"]],
        [[], ["\\n"]],
        [[many], []],
    ]


def test_a_loop_stop_is_listed_while_repair_is_off(tab):
    tab.route("reset")
    tab.route("config", {"primary_cascade_enabled": False, "process_tools_fallback": False})
    tab.run([shell("make", f"Try {n}") for n in range(5)], result="Error: no")
    tab.open_dashboard()
    expect(tab.page.locator(".mg-event").first).to_contain_text("stopped", use_inner_text=True)
    expect(tab.page.get_by_text("No replies yet")).to_be_hidden()


def test_the_tiles_the_table_and_the_events_add_up(tab):
    tab.route("reset")
    tab.ui.name_chat_model("large-model")
    tab.run([shell("make test"), *[answer("The tests pass.")] * 2], result=f"Building...\n\n{BUSY}")
    tab.run([shell(f"ls {n}") for n in range(9)] + [f"```json\n{LS}\n```"], message="List the reports")
    tab.ui.name_chat_model("small-model")
    tab.run([LS] * 6, message="Find the recipe")
    tab.run([shell("make", f"Try {n}") for n in range(5)], result="Error: no", message="Build the site")
    tab.run([REFUSED, raw_shell('git commit -m "Add soup"'), "Done."], message="Commit the soup")
    tab.ui.name_chat_model("chat")
    tab.open_dashboard()
    expect(tab.page.locator(".mg-deeds")).to_be_visible()
    tab.screenshots("overview", 1000)
    tab.page.locator(".mg-event > button").first.click()
    expect(tab.page.locator(".mg .added")).to_have_count(2)
    tab.screenshots("dashboard", 1300)
    tab.page.get_by_role("button", name="Show more").click()
    labels = tab.page.locator(".mg-outcome").all_inner_texts()
    events = {name: labels.count(name) for name in ("repaired", "refused", "blocked")}
    events["stopped"] = tab.page.locator(".mg-reason", has_text="The turn was stopped").count()
    assert events == {name: int(tab.page.locator(f"[data-tile={name}] b").inner_text()) for name in events}
    assert events["stopped"] == 2 and labels.count("not done") == 2
    for name in ("repaired", "refused", "stopped"):
        cells = tab.page.locator(f".mg-models [data-label={name.title()}] span").all_inner_texts()
        assert sum(map(int, cells)) == events[name]
    expect(tab.page.locator(".mg-deeds")).to_contain_text("1 command that a busy terminal did not run")
    expect(tab.page.locator(".mg-concerns")).to_contain_text("1 answer followed work that was not done")
    expect(tab.page.locator(".mg-concerns")).to_contain_text("own limit on unusable replies ended 1 turn")
    tab.page.locator(".mg-event").last.scroll_into_view_if_needed()
    tab.screenshots("all-events", 1100)


def test_the_audit_lists_every_fault_and_the_calls_that_ran_damaged(tab):
    toggle(tab, False)
    try:
        tab.run([raw_shell(r"grep '\d+' f"), call("text_editor", action="write", path="a.txt", contents="a")])
        fenced, comma = f"```json\n{LS}\n```", shell("pwd")[:-1] + ",}"
        for replies in ([comma, fenced, CUT], [raw_shell("a\nb"), LS + shell("pwd")], [f"I'll look.\n{LS}"], [REFUSED]):
            tab.run(replies)
        tab.run([shell("make", f"Try {n}") for n in range(6)], result="Error: no")
    finally:
        toggle(tab, True)
    tab.open_dashboard()
    tab.page.get_by_role("button", name="Audit saved chats").click()
    expect(tab.page.locator(".mg-audit .mg-tile", has_text="Ran damaged").locator("b")).to_have_text("2")
    report = tab.route("audit")["report"]
    assert len(report["fixes"] | report["causes"]) >= 7
    expect(tab.page.locator(".mg-faults tbody tr")).to_have_count(len(report["fixes"] | report["causes"]))
    expect(tab.page.locator(".mg-rules")).to_contain_text("the same failing call")
    expect(tab.page.locator(".mg-worst tbody tr").first.locator("td").nth(1)).to_have_text("1")
    expect(tab.page.locator(".mg-worst")).to_contain_text("0 0 2 2 0 0", use_inner_text=True)
    tab.page.locator(".mg-worst").scroll_into_view_if_needed()
    tab.screenshots("audit", 1100)


def test_health_names_a_projects_bad_file_until_it_is_mended(tab):
    tab.project("dairy")
    tab.project_config("dairy").write_text('{"indent": "wide"}')
    tab.open_dashboard()
    row = tab.page.locator(".mg-check", has_text="Bad settings")
    expect(row).to_contain_text("usr/projects/dairy/.a0proj/plugins/misformat_guard/config.json: indent")
    row.scroll_into_view_if_needed()
    tab.screenshots("health")
    tab.project_config("dairy").write_text('{"indent": 2}')
    expect(row).to_contain_text("None")


def test_a_folder_that_was_copied_in_can_finish_its_install(tab):
    tab.open_dashboard()
    tab.page.get_by_role("button", name="Finish the install").click()
    expect(tab.page.get_by_role("button", name="Finish the install")).to_have_count(0, timeout=120_000)
    assert json.loads((tab.ui.plugin / ".plugin_state.json").read_text())["breaker"] == {"original": 2, "raised_to": 5}


@pytest.mark.parametrize("place", ["info", "viewer"])
def test_the_readmes_links_open_the_manual(tab, place):
    tab.plugin_card().get_by_role("button", name="Config").wait_for()
    opens = "openPluginInfo" if place == "info" else "openPluginDoc"
    store = "Alpine.store('pluginListStore')"
    tab.page.evaluate(f"void {store}.{opens}({store}.plugins.find(each => each.name === 'misformat_guard'), 'readme')")
    if place == "info":
        tab.page.locator(".plugin-info-readme-toggle").click()
    tab.page.get_by_role("link", name="Diagnostics", exact=True).click()
    page = tab.page.locator(".md-modal-body")
    expect(page.locator("h1")).to_have_text("Diagnostics")
    tab.page.wait_for_function("() => document.querySelector('.md-modal-body img').naturalWidth > 0")
    assert page.locator("img").first.bounding_box()["width"] <= page.locator("h1").bounding_box()["width"]
    tab.screenshots(f"manual-{place}")
    page.get_by_role("link", name=re.compile("fault of the set-up")).click()
    expect(page.get_by_role("heading", name="Faults of the set-up")).to_be_in_viewport()
    assert len(tab.context.pages) == 1 and not tab.route("manual", {"page": "../plugin.yaml"})["ok"]
