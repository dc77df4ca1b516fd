"""The dashboard's audit, in Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from replies import LS, answer
from saved_chats import BUSY, chat, model, result, save, user, warning


@pytest.fixture(autouse=True)
def no_saved_chats(ui):
    shutil.rmtree(ui.root / "usr/chats", ignore_errors=True)


def test_the_audit_leads_with_tasks_and_shows_a_name_as_text(tab, ui):
    fenced, name = model(f"```json\n{LS}\n```"), "<img id=planted src=x>"
    tasks = [fenced, warning(), model(LS), result()], [model(LS), result(BUSY)], [model(LS), result()]
    messages = [each for steps in tasks for each in (user(), *steps, model(answer("Done.")))]
    save(ui.plugin.parent.parent / "chats", chat(*messages) | {"name": name})
    tab.open_dashboard()
    tab.page.get_by_role("button", name="Audit saved chats").click()
    lead = tab.page.locator(".mg-lead p")
    expect(lead.first).to_have_text("1 of 3 tasks had a reply that Agent Zero v2.6 would drop or alter.")
    expect(lead.last).to_contain_text("Of the 2 tasks not affected, the plugin would ask the model again in 0")
    swallowed = tab.page.locator(".mg-findings tr", has_text="because the terminal was busy")
    expect(swallowed.locator("td").first).to_have_text("1")
    expect(tab.page.locator(".mg-worst")).to_contain_text(name)
    expect(tab.page.locator("#planted")).to_have_count(0)
    tab.page.locator(".mg-worst").scroll_into_view_if_needed()
    tab.screenshots("audit-tasks", 1250)
    if folder := os.environ.get("SCREENSHOTS"):
        tab.page.locator(".mg-audit").screenshot(path=Path(folder, "audit-section.png"))


def test_every_chat_with_a_fault_can_be_shown(tab, ui):
    messages = user(), model(f"```json\n{LS}\n```"), warning(), model(answer("Done."))
    for number in range(12):
        ui.write(f"usr/chats/more{number}/chat.json", json.dumps(chat(*messages) | {"name": f"Chat {number}"}))
    tab.open_dashboard()
    tab.page.get_by_role("button", name="Audit saved chats").click()
    tab.page.get_by_role("button", name="Show the other").click()
    expect(tab.page.locator(".mg-worst tbody tr")).to_have_count(tab.route("audit")["report"]["chats_with_faults"])
