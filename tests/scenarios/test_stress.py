"""Faults, interruptions and crowds."""

import contextlib
import json
from threading import Event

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


def test_a_provider_error_mid_stream_leaves_no_unmarked_half_answer(real_host):
    run = real_host.run([Reply(answer("Delete everything except")[:-3], breaks=True)], chunk=20)
    assert run.shown("response") == [run.final]
    assert run.final.startswith("Delete everything except\n\n*[The answer broke off here.")


@pytest.mark.parametrize("change", ["toggle", "update"])
@pytest.mark.parametrize("reply", [LS, "Look again and again\n" * 30], ids=["call", "runaway"])
def test_a_change_in_the_middle_of_a_turn(plain_host, change, reply):
    chat = plain_host.begin([REFUSED, Reply(reply, after=(reloaded := Event())), shell("pwd")])
    until(lambda: len(plain_host.provider.script.requests) == 2)
    toggle = plain_host.plugin / ".toggle-0"
    if change == "toggle":
        toggle.touch()
    plain_host.reload()
    reloaded.set()
    run = plain_host.finish(chat)
    toggle.unlink(missing_ok=True)
    plain_host.reload()
    assert [args["code"] for _, args in run.tools] == ["ls"] * (reply == LS) + ["pwd"]
    assert (run.final, plain_host.call(".admin.health_report:health_report")["ledger_problem"]) == ("END", "")


SLOW_ON_REAL_HOST = pytest.param(True, marks=[pytest.mark.host, pytest.mark.fuzz])
FAILING = """
def _fail(guard):
    def failing(turn, event):
        raise KeyError("injected")
    failing.__module__, failing.__name__ = guard.__module__, guard.__name__
    return failing

def fail_in(name):
    for moment, guards in _GUARDS:
        moment.guards.clear()
        moment.guards.update({_fail(g) if _name(g) == name else g: switch for g, switch in guards.items()})

def names():
    return [_name(guard) for moment, guards in _GUARDS if moment not in (STOP, WARNING) for guard in guards]

def _name(guard):
    return f"{guard.__module__.rpartition('.')[2]}.{guard.__name__}"

_GUARDS = [(each, dict(each.guards)) for each in list(globals().values()) if isinstance(each, Moment)]
"""


@contextlib.contextmanager
def failing_host(folder, real):
    if real and scratch.NO_HOST:
        pytest.skip(scratch.NO_HOST)
    with contextlib.closing(Host(folder, real=real)) as host:
        host.append("usr/plugins/misformat_guard/helpers/guards/moments.py", FAILING)
        host.reload()
        yield host


@pytest.mark.parametrize("real", [False, SLOW_ON_REAL_HOST], ids=["standin", "real"])
def test_a_fault_in_each_guard_is_counted_and_the_turn_goes_on(tmp_path, real):
    with failing_host(tmp_path, real) as host:
        guards = host.call(".guards.moments:names")
        after_refusal = (
            "journaling.note_refusal",
            "habits.note",
            "setup_check.stop_at_second",
            "give_up.count_refusal",
        )
        host.configure(hand_over={"preset": "Other"})
        # Only the real editor reaches these two. test_editing.py makes one of them fail.
        for guard in (each for each in guards if each not in ("editing.note_file", "editing.restore_file")):
            host.call(".guards.moments:fail_in", guard)
            run = host.run([REFUSED] * (guard in after_refusal) + [f"```json\n{LS}\n```"], result=RuntimeError("no"))
            assert (run.tools, run.final) == ([LS_CALL], "END"), guard
            assert host.call(".store.health:snapshot")["errors"][0]["place"] == guard
        assert host.call(".admin.statistics:stats")["counters"]["errors_total"] >= len(guards) - 2 > 30


FAULTS = {
    "no stop prompt": (None, REFUSED),
    "the stop": ("stopping.announce", REFUSED),
    "the count": ("give_up.count_refusal", REFUSED),
    "the stream's end": ("streaming.close", REFUSED),
    "the stream's end, after a cut": ("looping_text.check_reply", LOOPING_FILE),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("real", [False, SLOW_ON_REAL_HOST], ids=["standin", "real"])
def test_retries_end_even_if_we_fault(tmp_path, real, fault):
    guard, reply = FAULTS[fault]
    with failing_host(tmp_path, real) as host:
        if fault == "the count" and host.call(".host.internals:breaker_limit") is None:
            pytest.skip("this host has no breaker")
        host.call(".guards.moments:fail_in", guard)
        if guard is None:
            (host.plugin / "prompts/fw.misformat_guard.stop.unusable.md").unlink()
        run = host.run([reply] * 30, chunk=50)
    assert run.asked <= 10 and run.tools == []
    assert run.shown("response") if run.final else run.error.startswith("HandledException")


@pytest.mark.parametrize("plain_host", ["standin", pytest.param("real", marks=pytest.mark.fuzz)], indirect=True)
def test_twenty_chats_at_once(plain_host):
    first, last = crowd.run(plain_host, waves=2, turns=1)
    assert last < first * 1.02
