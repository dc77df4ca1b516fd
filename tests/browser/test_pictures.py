"""The README's picture: one turn in the real WebUI, without the plugin and with it.

To renew webui/images/turn.png, run this file with SCREENSHOTS set to a folder, and copy turn.png from there.
"""

import base64
import contextlib
import json
import os
from pathlib import Path

from harness.tab import Tab
from harness.webui import WebUi
from playwright.sync_api import expect

QUESTION, ANSWER = "How full is the disk?", "The disk is 62% full, with 19 GB free."
CALL = {"tool_name": "code_execution_tool", "tool_args": {"runtime": "terminal", "code": "df -h"}}
REPLIES = [
    f"Let me check disk usage:\n{json.dumps({'headline': 'Checking the disk', **CALL})}",
    json.dumps({"headline": "Reporting the disk usage", "tool_name": "response", "tool_args": {"text": ANSWER}}),
]
WIDTH, HEIGHT = 600, 330
STYLE = f"""
body {{ margin: 0; background: #111; color: #eee; font: 16px sans-serif }}
main {{ display: inline-grid; grid-template-columns: {WIDTH}px {WIDTH}px; gap: 16px; padding: 16px }}
pre {{ margin: 8px 0 0; padding: 10px; background: #212121; font-size: 14px; white-space: pre-wrap }}
figure {{ margin: 0 }}
figcaption {{ margin-bottom: 8px }}
b {{ display: block; font-size: 20px }}
img {{ display: block; width: 100% }}
section {{ grid-column: span 2 }}
"""


def photograph(tab):
    """Returns a screenshot of the chat from the user's message down, as an address for an image."""
    tab.page.set_viewport_size({"width": WIDTH, "height": 1600})
    # After a reload, the steps of a finished turn are closed.
    tab.page.reload()
    tab.page.locator(".process-group").wait_for()
    tab.page.wait_for_timeout(3000)
    top = tab.page.locator("#chat-history").get_by_text(QUESTION).bounding_box()["y"] - 30
    image = tab.page.screenshot(clip={"x": 0, "y": top, "width": WIDTH, "height": HEIGHT})
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


def side_by_side(browser, without, with_plugin):
    with contextlib.closing(browser.new_page(viewport={"width": 2 * WIDTH + 100, "height": 900})) as page:
        page.set_content(f"""<style>{STYLE}</style><main>
            <section>In both chats, the model writes a sentence before its tool call:<pre>{REPLIES[0]}</pre></section>
            <figure><figcaption><b style="color: #f87171">Agent Zero v2.6 alone</b>
                The command never runs, and no answer comes.</figcaption><img src="{without}"></figure>
            <figure><figcaption><b style="color: #4ade80">With Misformat Guard</b>
                The command runs, and the model answers.</figcaption><img src="{with_plugin}"></figure>
        </main>""")
        return page.locator("main").screenshot()


def test_a_call_after_a_sentence_runs_only_with_the_plugin(browser, tab, tmp_path):
    with contextlib.closing(WebUi(tmp_path, plugin=None)) as bare_ui:
        bare = Tab(browser, bare_ui)
        with contextlib.closing(bare.context):
            bare.ready()
            script = bare.run(REPLIES, message=QUESTION)
            assert (script.tools, len(script.requests)) == ([], 1)
            expect(bare.page.locator(".process-group")).to_have_count(1)
            expect(bare.page.locator(".process-group .message-agent-response")).to_have_count(0)
            without = photograph(bare)

    script = tab.run(REPLIES, message=QUESTION)
    assert script.tools == [(CALL["tool_name"], CALL["tool_args"])]
    expect(tab.page.locator(".message-agent-response").last).to_contain_text(ANSWER)
    expect(tab.page.locator(".mg-chip")).to_have_text("repaired: text around the call")
    if folder := os.environ.get("SCREENSHOTS"):
        Path(folder, "turn.png").write_bytes(side_by_side(browser, without, photograph(tab)))
