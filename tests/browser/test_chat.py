"""The chat in Chromium: the question, the chip and the refusal."""

import json

import pytest
from harness.host import until
from harness.provider import Reply
from playwright.sync_api import expect
from replies import LOOPING_FILE, answer, call, raw_shell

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


@pytest.mark.parametrize("how", ["no answer in time", "No page was open", "wrote a new message"])
def test_refused_without_a_click(tab, how):
    tab.route("config", {"degeneracy.ask_seconds": 4 if "time" in how else 120})
    script = ask(tab)
    if "page" in how:
        tab.page.close()
    elif "wrote" in how:
        tab.type("No, leave it")
    until(lambda: len(script.requests) > 1, 60)
    assert script.tools == [] and how in json.dumps(script.requests[1])
    if "page" in how:
        tab.open()
        tab.ready()
    expect(tab.page.locator(".mg-question")).to_have_count(0)
    tab.wait()


def test_a_chip_marks_a_repair_and_half_an_answer_leaves_the_page(tab):
    half = Reply(answer("The menu has nine dishes, and you can delete all of")[:-3] + " " * 30, pace=0.25)
    repaired = raw_shell('grep -c "soup" menu.txt').replace("Next step", "Counting the soups")
    tab.route("config", {"continue_cut_off": 0})
    tab.begin([repaired, half, answer("The menu has three soups.")], message="How many soups are there?", chunk=16)
    bubbles = tab.page.locator(".message-agent-response")
    expect(bubbles.last).to_contain_text("nine dishes")
    tab.wait()
    for _ in ("live", "after a reload"):
        expect(bubbles.last).to_contain_text("three soups")
        expect(bubbles.filter(has_text="nine dishes")).to_have_count(0)
        expect(tab.page.locator(".mg-chip")).to_have_text("repaired: unescaped quotes")
        expect(tab.page.locator(".step-title", has_text="Reply refused, nothing ran: it was cut off.")).to_have_count(1)
        tab.screenshots("chat")
        tab.page.reload()


def test_the_slash_command_shows_text_as_text(tab):
    tab.route("config", {"degeneracy": {"mode": "refuse"}})
    script = tab.run(
        [call("text_editor", action="write", path="a.txt", content="look <b id=planted>here</b> once more\n" * 40)]
    )
    tab.type("/degeneracy last")
    expect(tab.page.locator("#chat-history .message-container", has_text="identical_run")).to_contain_text(
        "<b id=planted>"
    )
    tab.screenshots("command")
    assert tab.page.locator("#planted").count() == 0 and len(script.requests) == 2
