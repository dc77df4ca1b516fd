"""Faults, interruptions and crowds."""

import contextlib
import json
import re
import shutil

import crowd
import pytest
from harness import scratch
from harness.host import Host, until
from harness.provider import Reply
from replies import LOOPING_FILE, LS, LS_CALL, REFUSED, answer, call, shell

POINT = "usr/extensions/python/{}/_50_test.py"
LISTENER = """
from helpers.extension import Extension

class Listener(Extension):
    def execute(self, stream_data, **kwargs):
        with open("heard.jsonl", "a") as file:
            print(__import__("json").dumps(stream_data), file=file)
"""
LONG = call("text_editor", action="write", path="a.txt", content="".join(f"line {n}\n" for n in range(300)))


@pytest.fixture
def listening_host(plain_host):
    hook = plain_host.write(POINT.format("response_stream_chunk"), LISTENER)
    plain_host.write("heard.jsonl", "")
    plain_host.reload()
    yield plain_host
    hook.unlink()
    plain_host.reload()


def heard(host):
    return [json.loads(line) for line in (host.root / "heard.jsonl").read_text().split("\n")[:-1] if "END" not in line]


def test_other_plugins_hear_the_same_text_in_fewer_pieces(listening_host):
    def hear(**settings):
        listening_host.configure(**settings)
        listening_host.write("heard.jsonl", "")
        listening_host.run([LONG, answer("END")], chunk=100)
        return heard(listening_host)

    bare, uncoalesced, coalesced = hear(enabled=False), hear(stream_coalescing=False), hear()
    assert uncoalesced == bare and len(coalesced) < len(bare)
    assert "".join(piece["chunk"] for piece in coalesced) == "".join(piece["chunk"] for piece in bare)


def test_text_is_live_and_an_interruption_ends_the_stream(real_host):
    chat = real_host.begin([Reply(LONG, pace=0.2)], chunk=30)
    until(lambda: "line 5" in real_host.do("log", chat=chat)[-1]["content"])
    real_host.do("send", chat=chat, message="stop that")
    run = real_host.finish(chat)
    assert (run.tools, run.final) == ([], "END") and "line 200" not in run.steps[0]["content"]


def test_a_pause_holds_the_call(real_host):
    chat = real_host.begin([Reply(LS, pace=0.1)], chunk=10)
    until(lambda: real_host.provider.script.requests)
    real_host.do("pause", chat=chat, paused=True)
    with pytest.raises(AssertionError):
        until(lambda: real_host.provider.script.tools, seconds=3)
    real_host.do("pause", chat=chat, paused=False)
    assert real_host.finish(chat).tools == [LS_CALL]


def test_a_provider_error_mid_stream_leaves_no_half_answer(real_host):
    run = real_host.run([Reply(answer("Delete everything except")[:-3], breaks=True)], chunk=20)
    assert (run.tools, run.shown("response"), run.final) == ([], ["END"], "END")


@pytest.mark.parametrize("change", ["toggle", "update"])
@pytest.mark.parametrize("reply", [LS, "Look again and again\n" * 30], ids=["call", "runaway"])
def test_a_change_in_the_middle_of_a_turn(plain_host, change, reply):
    chat = plain_host.begin([REFUSED, Reply(reply, delay=1.5), shell("pwd")])
    until(lambda: len(plain_host.provider.script.requests) == 2)
    toggle = plain_host.plugin / ".toggle-0"
    if change == "toggle":
        toggle.touch()
    plain_host.reload()
    run = plain_host.finish(chat)
    toggle.unlink(missing_ok=True)
    plain_host.reload()
    assert [args["code"] for _, args in run.tools] == ["ls"] * (reply == LS) + ["pwd"]
    assert (run.final, plain_host.call(".admin.health_report:health_report")["ledger_problem"]) == ("END", "")


def test_a_fault_in_each_hook_is_counted_and_the_turn_goes_on(own_host):
    host = own_host()
    guards = {file: file.read_text() for file in (host.plugin / "helpers/guards").rglob("*.py")}
    hooks = [
        (file, match)
        for file, source in guards.items()
        for match in re.finditer(r"^@\w*hook\(.*\n.*def (\w+)\(.*\n", source, re.M)
    ]
    assert len(hooks) == len(list(host.plugin.glob("extensions/python/**/*.py")))
    for file, match in hooks:
        file.write_text(guards[file].replace(match[0], match[0] + "    raise KeyError('injected')\n"))
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
        host.reload()
        run = host.run([f"```json\n{LS}\n```"], result=RuntimeError("no"))
        assert (run.tools, run.final) == ([LS_CALL], "END"), match[1]
        assert {error["place"] for error in host.call(".store.health:snapshot")["errors"]} == {
            f"{file.stem}.{match[1]}"
        }
        file.write_text(guards[file])
    assert host.call(".admin.statistics:stats")["counters"]["errors_total"] >= len(hooks)


FAULTS = {
    "no stop prompt": ("prompts/fw.misformat_guard.stop.unusable.md", None, REFUSED),
    "the stop": ("helpers/guards/stop.py", "async def instead_of_model_call(", REFUSED),
    "the count": ("helpers/guards/replies/breaker.py", "def count_unusable(", REFUSED),
    "the stream's end": ("helpers/guards/replies/stream.py", "async def finish(", REFUSED),
    "the stream's end, after a cut": ("helpers/guards/replies/stream.py", "async def finish(", LOOPING_FILE),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.host)], ids=["standin", "real"])
def test_retries_end_even_if_we_fault(tmp_path, real, fault):
    if real and scratch.NO_HOST:
        pytest.skip(scratch.NO_HOST)
    name, function, reply = FAULTS[fault]
    with contextlib.closing(Host(tmp_path, real=real)) as host:
        if fault == "the count" and host.call(".host.internals:breaker_limit") is None:
            pytest.skip("this host has no breaker")
        file = host.plugin / name
        if function:
            file.write_text(re.sub(rf"{re.escape(function)}.*\n", r"\g<0>    raise KeyError\n", file.read_text()))
        else:
            file.unlink()
        host.reload()
        run = host.run([reply] * 30, chunk=50)
    assert run.asked <= 10 and run.tools == []
    assert run.shown("response") if run.final else run.error.startswith("HandledException")


def test_twenty_chats_at_once(plain_host):
    first, last = crowd.run(plain_host, waves=2, turns=1)
    assert last < first * 1.02
