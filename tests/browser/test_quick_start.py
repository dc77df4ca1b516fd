"""The README's quick start, step by step, on a host that has never had the plugin."""

import contextlib
import re
import shutil
import subprocess
import sys
import textwrap

from harness.checkout import REPO
from harness.tab import Tab
from harness.webui import WebUi
from playwright.sync_api import expect

STEPS = (REPO / "README.md").read_text("utf-8").partition("## Quick start")[2].partition("\n## ")[0]


def test_the_quick_start(browser, tmp_path):
    command, reply = (textwrap.dedent(block).strip() for block in re.findall(r"```\w+\n(.*?)```", STEPS, re.S))
    checkout = tmp_path / "checkout"
    shutil.copytree(REPO, checkout, ignore=shutil.ignore_patterns(".venv", "dist", ".*_cache", "__pycache__"))
    subprocess.run([*command.split(), f"PYTHON={sys.executable}"], cwd=checkout, check=True)
    with contextlib.closing(WebUi(tmp_path, plugin=None)) as ui:
        tab = Tab(browser, ui)
        tab.ready()
        page = tab.page
        page.locator("#header-plugins").click()
        page.get_by_role("button", name="Install").click()
        page.get_by_role("tab", name="ZIP").click()
        page.locator("#plugin-zip-file").set_input_files(checkout / re.search(r"`(dist/.*?)`", STEPS)[1])
        page.locator(".pi-actions button.confirm:visible").click()
        with page.expect_response("**/plugin_install", timeout=120_000) as installed:
            page.locator(".confirm-dialog .confirm").click()
        assert installed.value.json()["success"]
        page.reload()
        tab.ready()

        tab.plugin_card().get_by_role("button", name="Open").click()
        page.get_by_label("A model's reply").fill(reply)
        page.get_by_role("button", name="Check", exact=True).click()
        expect(page.locator(".mg-next")).to_have_text(re.search(r'The page says "(.*?)"', STEPS)[1])
        page.reload()
        tab.ready()
        assert [args["code"] for _, args in tab.run([reply]).tools] == ["df -h"]
        expect(page.get_by_text(re.search(r'a label such as "(.*?)"', STEPS)[1])).to_have_count(1)

        tab.plugin_card().get_by_role("button", name="Open").click()
        page.get_by_role("button", name="Audit saved chats").click()
        expect(page.locator(".mg-audit")).to_contain_text("1 task")
        tab.context.close()
