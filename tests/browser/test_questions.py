"""The question about a looping call, in Chromium."""

import contextlib
import json
import os
import re
from threading import Event

import pytest
from harness.host import until
from harness.provider import Reply
from harness.tab import Tab
from harness.webui import WebUi
from playwright.sync_api import expect
from replies import LOOPING_FILE, answer, call, shell

WRITE = call("text_editor", action="write", path="notes.txt", content=LOOPING_FILE)


def told(script):
    return json.dumps(script.requests[-1])


def ask(tab):
    script = tab.begin([WRITE])
    expect(tab.page.locator(".mg-question")).to_contain_text("repeats one line 60 times")
    return script


def test_allow_once_survives_a_reload_and_a_second_answer_does_nothing(tab):
    script = ask(tab)
    tab.page.reload()
    # The page shows its welcome screen first.
    tab.page.locator("#chat-input").wait_for()
    expect(tab.page.locator(".mg-question")).to_have_count(1)
    tab.page.get_by_text("Show how it ends").click()
    tab.screenshots("question", 620)
    question = tab.page.evaluate("Alpine.store('misformatGuardQuestions').open[0]")
    assert not tab.route("answer", {**question, "id": "another", "answer": "allow"})["ok"] and script.tools == []
    tab.page.get_by_role("button", name="Allow once").click()
    tab.wait()
    assert script.tools == [("text_editor", json.loads(WRITE)["tool_args"])]
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    assert not tab.route("answer", {**question, "answer": "allow"})["ok"] and len(script.tools) == 1


def test_other_chats_run_meanwhile_and_deny_works_from_there(tab):
    ask(tab)
    waiting = tab.chat
    script = tab.run([answer("Meanwhile, rye.")])
    expect(tab.page.locator(".message-agent-response").last).to_contain_text("Meanwhile, rye.")
    tab.page.get_by_role("button", name="Deny").click()
    tab.wait(waiting)
    assert script.tools == [] and "denied the call" in told(script)


def test_the_question_is_on_the_welcome_screen_too(tab):
    script = ask(tab)
    tab.page.evaluate("Alpine.store('chats').deselectChat()")
    expect(tab.page.locator(".welcome-container .mg-question")).to_be_visible()
    tab.screenshots("welcome")
    tab.page.get_by_role("button", name="Deny").click()
    tab.wait()
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    grid, card = (tab.page.locator(name).first.bounding_box() for name in (".welcome-actions", ".welcome-action-card"))
    assert (card["x"], card["y"]) == pytest.approx((grid["x"], grid["y"]), abs=2)
    assert script.tools == [] and "denied the call" in told(script)


@pytest.mark.parametrize(
    ("how", "line"),
    [("no answer in time", "no answer in time"), ("No page was open", "no page"), ("wrote a new message", "you wrote")],
)
def test_refused_without_a_click(tab, how, line):
    tab.route("config", {"degeneracy.ask_seconds": 4 if "time" in how else 120})
    script = ask(tab)
    if "page" in how:
        tab.page.close()
    elif "wrote" in how:
        tab.type("No, leave it")
    until(lambda: len(script.requests) > 1, 60)
    assert script.tools == [] and how in json.dumps(script.requests[1])
    assert ("No, leave it" in json.dumps(script.requests[1])) == ("wrote" in how)
    assert ("short script" in json.dumps(script.requests[1])) == ("wrote" not in how)
    if "page" in how:
        tab.open()
        tab.ready()
        tab.page.goto(f"{tab.ui.url}/?ctxid={tab.chat}")
    expect(step(tab, f"Not run: {line}")).to_have_count(1)
    expect(step(tab, "Waiting for your decision")).to_have_count(0)
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    tab.wait()


def step(tab, title):
    return tab.page.locator(".step-title", has_text=title)


def card(tab, file):
    return tab.page.get_by_role("alertdialog", name=file)


def test_a_card_says_what_and_where_and_stays_put_and_a_double_click_allows_one_call(tab):
    ask(tab)
    first_chat, allow = tab.chat, card(tab, "notes.txt").get_by_role("button", name="Allow once")
    second_chat = tab.new_chat()
    expect(allow).to_be_enabled()
    script = tab.ui.provider.script
    script.replies = [WRITE, WRITE.replace("notes.txt", "menu.txt")]
    tab.page.wait_for_timeout(500)
    place = allow.bounding_box()
    tab.type("Do the other task")
    expect(card(tab, "menu.txt").get_by_role("button", name="Allow once")).to_be_enabled()
    tab.screenshots("questions")
    assert allow.bounding_box() == pytest.approx(place, abs=4)
    expect(card(tab, "menu.txt")).to_contain_text("(this chat)")
    assert card(tab, "notes.txt").get_by_role("link").get_attribute("href") == f"/?ctxid={first_chat}"

    for _ in range(2):
        tab.page.mouse.click(place["x"] + 20, place["y"] + 10)
        tab.page.wait_for_timeout(250)
    tab.wait(first_chat)
    assert [args["path"] for _, args in script.tools] == ["notes.txt"]
    tab.page.evaluate("id => Alpine.store('chats').selectChat(id)", first_chat)
    expect(step(tab, "Runs this once: you allowed it")).to_have_count(1)
    # The host mixes up two chats if one is left while it is still being drawn.
    expect(tab.page.locator(".process-group .message-agent-response")).to_contain_text("END")
    tab.page.wait_for_timeout(500)
    card(tab, "menu.txt").get_by_role("link").click()
    expect(step(tab, "Waiting for your decision")).to_have_count(1)
    tab.page.get_by_role("button", name="Deny").click()
    tab.wait(second_chat)
    assert len(script.tools) == 1


def test_an_older_state_that_is_applied_late_neither_hides_a_question_nor_brings_one_back(tab):
    def apply(contexts):
        tab.page.evaluate("contexts => Alpine.store('chats').applyContexts(contexts)", contexts)

    ask(tab)
    asking = tab.api("/poll", {"context": tab.chat})["contexts"]
    apply([{**chat, "_misformat_guard_question": None} for chat in asking])
    tab.page.wait_for_timeout(1000)
    expect(tab.page.locator(".mg-question")).to_have_count(1)
    tab.api("/nudge", {"ctxid": tab.chat})
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    tab.wait()
    apply(asking)
    tab.page.wait_for_timeout(500)
    expect(tab.page.locator(".mg-question")).to_have_count(0)


def test_a_call_that_is_allowed_in_a_pause_waits(tab):
    script = ask(tab)
    tab.api("/pause", {"context": tab.chat, "paused": True})
    tab.page.get_by_role("button", name="Allow once").click()
    expect(step(tab, "it runs when you resume")).to_have_count(1)
    tab.page.wait_for_timeout(1000)
    assert script.tools == []
    tab.api("/pause", {"context": tab.chat, "paused": False})
    tab.wait()
    assert len(script.tools) == 1


def test_a_question_does_not_expire_in_a_pause_and_a_message_after_allow_stops_the_call(tab):
    tab.route("config", {"degeneracy.ask_seconds": 6})
    script = ask(tab)
    tab.api("/pause", {"context": tab.chat, "paused": True})
    expect(tab.page.locator(".mg-question")).to_contain_text("It waits while the chat is paused")
    tab.screenshots("paused", 620)
    tab.page.wait_for_timeout(7000)
    tab.page.get_by_role("button", name="Allow once").click()
    expect(step(tab, "it runs when you resume")).to_have_count(1)
    tab.type("No, leave it")
    expect(step(tab, "Not run: you wrote")).to_have_count(1)
    tab.api("/pause", {"context": tab.chat, "paused": False})
    tab.wait()
    assert script.tools == [] and "No, leave it" in json.dumps(script.requests[1])


def test_a_nudge_ends_the_question(tab):
    script = ask(tab)
    tab.api("/nudge", {"ctxid": tab.chat})
    expect(step(tab, "Not run: the turn was ended")).to_have_count(1)
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    tab.wait()
    assert script.tools == []


def test_the_real_tools_cards_on_a_host_whose_tasks_store_has_moved(browser, tmp_path):
    with contextlib.closing(WebUi(tmp_path, real_tools=("text_editor", "code_execution_tool"))) as ui:
        ui.move_tasks_store()
        tab = Tab(browser, ui)
        tab.ready()
        notes = tmp_path / "notes.txt"
        script = tab.begin([WRITE.replace("notes.txt", str(notes)), shell("echo checking the file again\n" * 60)])
        for subject in ("notes.txt", "echo checking"):
            card(tab, subject).get_by_role("button", name="Deny").click()
        tab.wait()
        expect(step(tab, "Not run: you denied it")).to_have_count(2)
        tab.page.evaluate("Alpine.store('preferences').detailMode = 'expanded'")
        tab.page.wait_for_timeout(500)
        tab.screenshots("cards", 1700)
        log = tab.api("/poll", {"context": tab.chat})["logs"]
        cards = [item["content"] for item in log if item["type"] in ("tool", "code_exe")]
        assert cards == ["Not run: you denied it."] * 2
        assert not notes.exists() and "in another way" in told(script) and "short script" not in told(script)
        tab.context.close()


AROUND = f"Ich sehe nach.\n{shell('rm -r beds')}"


@pytest.mark.parametrize(("button", "ran"), [("Allow once", 2), ("Deny", 0)])
def test_a_call_that_keeps_its_words_is_put_to_the_user(tab, button, ran):
    script = tab.begin([AROUND, AROUND, shell("rm -r beds", "Alone."), AROUND.replace("beds", "rows")])
    expect(tab.page.locator(".mg-question")).to_contain_text("the model wrote “Ich sehe nach.”")
    if not ran:
        tab.screenshots("meant", 620)
    tab.page.get_by_role("button", name=button).click()
    tab.wait()
    assert len(script.tools) == ran and ("denied the call" in told(script)) == (not ran)


def test_a_question_about_a_write_in_a_batch_shows_that_files_name_at_phone_width(tab):
    path = "/srv/" + "a-deep-folder/" * 20 + "the-notes.txt"
    batch = [json.loads(each) for each in (shell("ls"), WRITE.replace("notes.txt", path))]
    tab.begin([call("parallel", tool_calls=[{key: each[key] for key in ("tool_name", "tool_args")} for each in batch])])
    tab.page.set_viewport_size({"width": 390, "height": 800})
    subject = tab.page.locator(".mg-question code")
    expect(subject).to_have_text(re.compile(r"^write /srv/[^{]*/the-notes\.txt$"))
    expect(subject).to_be_in_viewport(ratio=1)
    expect(tab.page.locator(".mg-question")).to_contain_text("text_editor: the argument content")
    tab.screenshots("batch", 800)
    tab.page.get_by_role("button", name="Deny").click()
    tab.wait()


def test_an_answer_by_keyboard_after_the_slash_command_keeps_the_focus_and_closes_the_line(tab):
    script = ask(tab)
    tab.type("/degeneracy last")
    expect(tab.page.locator(".mg-command")).to_be_visible()
    tab.close_modal()
    allow = tab.page.get_by_role("button", name="Allow once")
    expect(allow).to_be_enabled()
    allow.press("Enter")
    expect(tab.page.locator("#chat-input")).to_be_focused()
    tab.wait()
    expect(step(tab, "Runs this once: you allowed it")).to_have_count(1)
    expect(step(tab, "Waiting for your decision")).to_have_count(0)
    assert len(script.tools) == 1


def test_four_denied_writes_are_not_called_one_failing_call(tab):
    files = [f"file-{n}.txt" for n in range(4)]
    script = tab.begin([WRITE.replace("notes.txt", file) for file in files])
    for file in files:
        card(tab, file).get_by_role("button", name="Deny").click()
    tab.wait()
    expect(tab.page.locator(".message-agent-response").last).to_contain_text("(you denied it)")
    expect(step(tab, "Not run: you denied it")).to_have_count(4)
    assert script.tools == [] and "same call" not in json.dumps(script.requests[-1]["messages"][1:])


def test_messages_that_are_typed_during_a_question_keep_their_order_and_leave_the_queue(tab):
    for _ in range(int(os.environ.get("TRIES", 3))):
        script = tab.begin([Reply(WRITE, after=(typed := Event()))])
        with tab.page.expect_response("**/message_queue_add"):
            tab.type("First note")
        typed.set()
        expect(tab.page.locator(".mg-question")).to_have_count(1)
        tab.type("Second note")
        until(lambda script=script: "Second note" in told(script))
        tab.wait()
        assert told(script).index("First note") < told(script).index("Second note")
        tab.page.wait_for_function("() => !Alpine.store('messageQueue').pendingItems.length", timeout=10_000)
