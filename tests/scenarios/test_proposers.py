"""json_repair and the utility model, in whole turns."""

import json
import re
import shutil
from pathlib import Path
from threading import Event

import pytest
from harness.host import SECRET, until
from harness.provider import Reply
from replies import CUT, FENCED_YAML_LS, LS, LS_CALL, YAML_LS, call, shell

BARE_VALUE = LS.replace('"terminal"', "terminal")


@pytest.mark.parametrize("standard", [False, True])
def test_json_repair_mends_what_our_readers_leave(host, standard):
    json_repair = pytest.importorskip("json_repair")
    shutil.copytree(Path(json_repair.__file__).parent, host.plugin / "vendor/json_repair", dirs_exist_ok=True)
    host.configure(use_standard_mode=standard)
    run = host.run([BARE_VALUE])
    assert (run.tools, run.script.utility_requests) == ([LS_CALL], [])
    host.configure(json_repair_enabled=False)
    assert host.run([BARE_VALUE]).tools == []


def test_the_utility_model_reads_an_unknown_form(host):
    run = host.run([FENCED_YAML_LS], utility=LS)
    assert (run.tools, run.asked, len(run.script.utility_requests)) == ([LS_CALL], 2, 1)


@pytest.mark.parametrize(
    "utility",
    [shell("ls -la"), "No idea.", Reply(breaks=True), Reply(LS, delay=3)],
    ids=["altered", "nonsense", "error", "hang"],
)
def test_a_failed_repair_is_an_ordinary_refusal(host, utility):
    host.configure(cascade={"timeout_s": 0.5})
    run = host.run([YAML_LS], utility=utility)
    assert (run.tools, run.shown("response")) == ([], ["END"])
    assert "could not be read" in json.dumps(run.script.requests[1])


@pytest.mark.parametrize(
    ("cascade", "replies", "calls"),
    [
        ({}, [YAML_LS] * 4, 2),
        ({}, [YAML_LS, YAML_LS, shell("a"), YAML_LS, YAML_LS, shell("b")] * 2, 6),
        ({"trigger": 3}, [YAML_LS] * 3, 1),
        ({"max_per_streak": 0}, [YAML_LS], 0),
        ({"mode": "off"}, [YAML_LS], 0),
        ({}, [CUT, LS + shell("pwd")], 0),
    ],
    ids=["per streak", "per monologue", "trigger", "zero", "off", "never for a cut or several"],
)
def test_the_budget(plain_host, cascade, replies, calls):
    plain_host.configure(cascade=cascade)
    run = plain_host.run(replies)
    assert len(run.script.utility_requests) == calls
    assert len(plain_host.run(replies, chat=run.chat).script.utility_requests) == calls


def test_the_utility_model_never_sees_a_secret_even_escaped(plain_host):
    plain_host.configure(cascade={"system_prompt_path": str(plain_host.write("usr/repair.md", "Mend this"))})
    reply = YAML_LS.replace("code: ls", f"code: {json.dumps('login ' + SECRET)}")
    run = plain_host.run([reply], utility=shell("login §§secret(TOKEN)"))
    sent = json.dumps(run.script.utility_requests)
    assert "hunter" not in sent and "Mend this" in sent
    assert run.tools[0][1]["code"] == f"login {SECRET}"


def test_the_user_can_interrupt_a_repair(plain_host):
    chat = plain_host.begin([YAML_LS], utility=Reply(LS, after=(ended := Event())))
    until(lambda: plain_host.provider.script.utility_requests)
    plain_host.do("send", chat=chat, message="never mind")
    run = plain_host.finish(chat)
    ended.set()
    assert (run.tools, run.shown("warning")) == ([], [])
    assert "never mind" in json.dumps(run.script.requests[1])


def test_a_repair_never_puts_a_secret_into_a_call(plain_host):
    def copy_the_query(body):
        return call("search_engine", query=re.search(r"query: ([^\"]*)", json.dumps(body, ensure_ascii=False))[1])

    run = plain_host.run(
        [f"tool_name: search_engine\ntool_args:\n  query: find {SECRET[:8]}"] * 2, utility=copy_the_query
    )
    assert "hunter" not in json.dumps(run.script.utility_requests)
    assert run.tools == [("search_engine", {"query": f"find {SECRET[:8]}"})]
