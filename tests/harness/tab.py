"""One browser tab on the WebUI, driven as a user would."""

import contextlib
import os
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeout

from .host import until
from .provider import Script

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Tab:
    def __init__(self, browser, ui):
        self.ui, self.errors = ui, []
        self.context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        self.context.route("**/api/self_update_*", lambda route: route.abort())
        self.open()

    def open(self):
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(f"{error} {error.stack}"))
        self.page.goto(self.ui.url)

    def ready(self):
        self._reloading(self._loaded, "the page did not load")

    def _loaded(self):
        self.page.wait_for_function("() => globalThis.Alpine?.store('chats')")
        self.page.locator(".welcome-actions, #chat-input").first.wait_for(timeout=15_000)

    def _reloading(self, wait, complaint):
        """On a busy machine the host's page can deselect a new chat for an older snapshot."""
        for _ in range(5):
            with contextlib.suppress(PlaywrightTimeout):
                return wait()
            self.page.reload()
        raise AssertionError(complaint)

    def api(self, path, body=None):
        return self.page.evaluate(
            "async ([path, body]) => (await import('/js/api.js')).callJsonApi(path, body)", [path, body or {}]
        )

    def route(self, name, body=None):
        return self.api(f"/plugins/misformat_guard/{name}", body)

    def end_running_chats(self):
        for chat in self.api("/poll")["contexts"]:
            if chat["running"]:
                self.api("/chat_reset", {"context": chat["id"]})

    def new_chat(self):
        chat = self.api("/chat_create")["ctxid"]
        self._reloading(lambda: self._select(chat), "the chat did not open")
        return chat

    def _select(self, chat):
        self._loaded()
        self.page.wait_for_function("id => Alpine.store('chats').contexts.some(chat => chat.id === id)", arg=chat)
        self.page.evaluate("id => Alpine.store('chats').selectChat(id)", chat)
        self.page.locator(".message-agent-response").wait_for(timeout=10_000)
        self.page.wait_for_timeout(500)
        self.page.locator("#chat-input").wait_for(timeout=10_000)

    def type(self, message):
        self.page.locator("#chat-input").fill(message)
        self.page.locator("#chat-input").press("Enter")

    def begin(self, replies, message="Do the task", **options):
        self.chat = self.new_chat()
        script = self.ui.provider.script = Script(replies, **options)
        self.type(message)
        until(lambda: script.requests)
        return script

    def wait(self, chat=None):
        def is_idle():
            return not next(each for each in self.api("/poll", {"context": chat})["contexts"] if each["id"] == chat)[
                "running"
            ]

        chat = chat or self.chat
        until(is_idle, 90)

    def run(self, replies, **options):
        script = self.begin(replies, **options)
        self.wait()
        return script

    def project(self, name, **fields):
        self.api("/projects", {"action": "create", "project": {"name": name, "title": name.title()}})
        project = self.api("/projects", {"action": "load", "name": name})["data"]
        self.api("/projects", {"action": "update", "project": {**project, **fields}})

    def project_config(self, name):
        file = self.ui.root / f"usr/projects/{name}/.a0proj/plugins/misformat_guard/config.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def export(self):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Export JSON").click()
        return download.value.path().read_text()

    def plugin_card(self):
        self.page.locator("#header-plugins").click()
        return self.page.locator(".plugin-card:visible", has_text="Misformat Guard")

    def open_dashboard(self):
        self.page.evaluate("void openModal('/plugins/misformat_guard/webui/main.html')")
        self.page.locator(".mg-status").first.wait_for()

    def close_modal(self):
        self.page.evaluate("void closeModal()")

    def screenshots(self, name, height=900):
        """With SCREENSHOTS set to a folder: dark, light and at phone width."""
        if not (folder := os.environ.get("SCREENSHOTS")):
            return
        for look, dark, width in (("light", False, 1280), ("phone", True, 390), ("dark", True, 1280)):
            self.page.evaluate("dark => Alpine.store('preferences').darkMode = dark", dark)
            self.page.set_viewport_size({"width": width, "height": height})
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=Path(folder, f"{name}-{look}.png"))
