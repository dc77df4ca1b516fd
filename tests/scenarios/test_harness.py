"""A test host leaves the machine and the install alone."""

import os

PROBE = """
import asyncio
from types import SimpleNamespace

from agent import AgentContext
from helpers import settings
from plugins._code_execution.tools.code_execution_tool import CodeExecution


def change_password():
    settings._write_sensitive_settings({**settings.get_settings(), "root_password": "new-one"})


def terminals_folder(chat):
    return asyncio.run(CodeExecution.ensure_cwd(SimpleNamespace(agent=AgentContext.get(chat).agent0)))
"""


def test_saving_settings_sets_no_password_and_the_terminal_starts_in_the_copy(own_host, tmp_path, monkeypatch):
    decoy = tmp_path / "bin/chpasswd"
    decoy.parent.mkdir()
    decoy.write_text(f"#!/bin/sh\ntouch {tmp_path}/called\n")
    decoy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{decoy.parent}{os.pathsep}{os.environ['PATH']}")
    host = own_host()
    host.write("probe.py", PROBE)
    host.call("probe:change_password")
    assert not (tmp_path / "called").exists()
    assert host.call("probe:terminals_folder", host.do("new_chat")) == str(host.root / "usr/workdir")
