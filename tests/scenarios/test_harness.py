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


DROP_SHELL = """
import asyncio, threading
from plugins._code_execution.helpers.shell_local import LocalInteractiveSession

async def next_shell_is_heard():
    old, new = LocalInteractiveSession(), LocalInteractiveSession()
    await old.connect()
    # The loop stands still meanwhile, as it does while another chat has the processor.
    (thread := threading.Thread(target=old.__del__)).start()
    thread.join()
    await new.connect()
    await new.send_command("echo heard")
    for _ in range(50):
        await asyncio.sleep(0.1)
        if "heard" in (await new.read_output(1))[0]:
            break
    new.session.kill()
    return "heard" in new.full_output

def run():
    from helpers.defer import DeferredTask
    return DeferredTask(thread_name="AgentContext").start_task(next_shell_is_heard).result_sync(60)
"""


def test_a_shell_that_another_thread_has_dropped_leaves_the_next_one_working(working_pair):
    working_pair[0].write("drop_shell.py", DROP_SHELL)
    assert working_pair[0].call("drop_shell:run")
