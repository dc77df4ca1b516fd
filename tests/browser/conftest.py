import contextlib
import os
import shutil

import pytest
from harness import scratch
from harness.tab import BROWSER_FLAGS, Tab
from harness.webui import WebUi
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


# Per module: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if scratch.NO_HOST or not chromium:
        pytest.skip(scratch.NO_HOST or "no chromium on PATH or at CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture(scope="module")
def ui(browser, tmp_path_factory):
    with contextlib.closing(WebUi(tmp_path_factory.mktemp("webui"))) as running:
        yield running


@pytest.fixture
def tab(browser, ui):
    opened = Tab(browser, ui)
    opened.ready()
    # A test that failed may have left a question open, and its card shows in every chat.
    opened.end_running_chats()
    yield opened
    opened.context.close()
    (ui.plugin / "config.json").unlink(missing_ok=True)
    assert [error for error in opened.errors if "misformat" in error.lower() or "mg." in error] == []
