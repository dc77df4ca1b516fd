"""The chat in Chromium: the chip, the refusal, half answers and the slash command."""

import pytest
from harness.host import until
from harness.provider import Reply, Script
from misformat_guard.core.replies import pieces
from playwright.sync_api import expect
from replies import LOOPING_FILE, REFUSED, answer, call, raw_shell, write


def test_a_chip_marks_a_repair_and_half_an_answer_is_marked(tab):
    half = Reply(answer("The menu has nine dishes, and you can delete all of")[:-3] + " " * 30, pace=0.25)
    repaired = raw_shell('grep -c "soup" menu.txt').replace("Next step", "Counting the soups")
    tab.route("config", {"continue_cut_off": 0})
    tab.begin([repaired, half, answer("The menu has three soups.")], message="How many soups are there?", chunk=16)
    bubbles = tab.page.locator(".message-agent-response")
    expect(bubbles.last).to_contain_text("nine dishes")
    tab.wait()
    for _ in ("live", "after a reload"):
        expect(bubbles.last).to_contain_text("three soups")
        expect(bubbles.filter(has_text="nine dishes")).to_contain_text(["The answer broke off here"])
        expect(tab.page.locator(".mg-chip")).to_have_text("repaired: unescaped quotes")
        expect(tab.page.locator(".step-title", has_text="Reply not run: it was cut off")).to_have_count(1)
        tab.screenshots("chat")
        tab.page.reload()


def test_the_slash_command_shows_text_as_text(tab):
    tab.route("config", {"degeneracy": {"mode": "refuse"}})
    script = tab.run(
        [call("text_editor", action="write", path="a.txt", content="look <b id=planted>here</b> once more\n" * 40)]
    )
    tab.type("/degeneracy last")
    expect(tab.page.locator("#chat-history .message-container", has_text="It ends:")).to_contain_text("<b id=planted>")
    tab.screenshots("command")
    assert tab.page.locator("#planted").count() == 0 and len(script.requests) == 2


@pytest.mark.parametrize(
    "opening", ["", "[The menu](https://example.com/menu) is long. ", '```json\n{"soups": 20, "pies": 0}\n```\n']
)
def test_a_plain_answer_appears_while_it_streams(tab, opening):
    text = " ".join(f"Dish {n} is a soup." for n in range(20))
    tab.begin([Reply(opening + text, pace=0.3)], chunk=15)
    bubble = tab.page.locator(".process-group .message-agent-response")
    expect(bubble).to_contain_text("Dish 3")
    assert "Dish 19" not in bubble.inner_text()
    tab.screenshots("live")
    tab.wait()
    expect(bubble).to_contain_text([text])


@pytest.mark.parametrize("wrap", [answer, str], ids=["json", "plain"])
def test_a_nudge_leaves_no_half_answer(tab, wrap):
    tab.begin([Reply(wrap(" ".join(f"Dish {n} is a soup." for n in range(60))), pace=0.3)], chunk=15)
    bubbles = tab.page.locator(".process-group .message-agent-response")
    expect(bubbles).to_contain_text("Dish 2")
    tab.api("/nudge", {"ctxid": tab.chat})
    for _ in ("live", "after a reload"):
        expect(bubbles.filter(has_text="END")).to_have_count(1)
        expect(bubbles).to_have_count(1)
        expect(tab.page.locator(".step-title", has_text="Answer withdrawn: it was not finished")).to_have_count(1)
        expect(tab.page.locator(".process-group-header .step-badge:not(.END)")).to_have_count(0)
        tab.screenshots("nudge")
        tab.page.reload()


@pytest.mark.parametrize("place", ["chat", "welcome"])
def test_the_slash_command_judges_what_was_pasted(tab, place):
    if place == "chat":
        tab.new_chat()
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.page.evaluate("text => navigator.clipboard.writeText(text)", LOOPING_FILE)
    tab.page.locator("#chat-input").press_sequentially("/degeneracy check ")
    expect(tab.page.locator(".commands-slash-item")).to_have_count(1)
    tab.page.keyboard.press("Control+V")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_text(f"A loop in {len(LOOPING_FILE.strip()):,} characters").first).to_be_in_viewport()
    tab.screenshots(f"paste-{place}")


@pytest.mark.parametrize("how", ["nudge", "message"])
def test_an_interrupted_continuation_says_that_nothing_ran(tab, how):
    whole = write("".join(f"Dish {n} is a soup.\n" for n in range(80)))
    script = tab.begin([whole[:600], Reply(whole[len(pieces.prefill(whole[:600])) :], pace=0.3)], chunk=15)
    steps = tab.page.locator(".step-title")
    expect(steps.filter(has_text="asking for part 2")).to_have_count(1)
    until(lambda: len(script.requests) == 2)
    if how == "nudge":
        tab.api("/nudge", {"ctxid": tab.chat})
    else:
        tab.api("/message_async", {"text": "Leave it", "context": tab.chat})
    for _ in ("live", "after a reload"):
        expect(steps.filter(has_text="interrupted; nothing ran")).to_have_count(1)
        expect(steps.filter(has_text="asking for part")).to_have_count(0)
        tab.wait()
        tab.screenshots(f"interrupted-{how}")
        tab.page.reload()
    assert script.tools == []


def test_what_was_not_done_is_in_view_under_a_long_answer(tab):
    long = "\n\n".join(f"Dish {n} is a soup with {n * 7} peas." for n in range(70))
    miss = call("text_editor", action="patch", path="/w/menu.txt", old_text="a", new_text="b")
    tab.run([miss, answer(long)], result="error patching /w/menu.txt: old_text not found")
    for _ in ("live", "after a reload"):
        line = tab.page.locator(".message-agent-response", has_text="Not done: the patch")
        line.scroll_into_view_if_needed()
        expect(line.get_by_text("Not done: the patch")).to_be_in_viewport()
        expect(line).not_to_contain_text("Dish")
        expect(tab.page.locator(".process-group-header .step-badge:not(.END)")).to_have_count(0)
        tab.screenshots("not-done")
        tab.page.reload()


def test_a_looping_answer_leaves_one_answer_and_no_open_group(tab):
    tab.run([answer(LOOPING_FILE)], chunk=200)
    for _ in ("live", "after a reload"):
        expect(tab.page.locator(".process-group .message-agent-response")).to_contain_text(["END"])
        expect(tab.page.locator(".message-agent-response", has_text="check the file")).to_have_count(0)
        expect(tab.page.locator(".process-group-header .step-badge")).to_have_text(["END"])
        tab.page.reload()


def test_a_stop_is_a_failure_for_the_external_api_of_the_running_server(tab):
    tab.route("config", {"give_up_after": 2})
    tab.ui.provider.script = Script([REFUSED] * 2)
    key = tab.api("/settings_get")["settings"]["mcp_server_token"]
    answered = tab.page.evaluate(
        """async (key) => {
          const headers = { "Content-Type": "application/json", "X-API-KEY": key };
          const got = await fetch("/api/api_message", { method: "POST", headers, body: '{"message": "Do the task"}' });
          return [got.status, await got.text()];
        }""",
        key,
    )
    assert answered[0] == 500
    assert "Misformat Guard stopped this turn" in answered[1]
