"""Loops of calls, and the honest work that looks like them."""

import itertools
import json
from threading import Event

import pytest
from harness.host import until
from harness.provider import Reply
from replies import LOOPING_FILE, answer, call, shell

FAILS = "error patching a.py: old_text not found"


def forever(*calls):
    """The same calls in turn, with new thoughts each time."""

    def reply(number, body):
        name, args = calls[number % len(calls)]
        return call(name, f"Try {number}.", **args) if number < 200 else answer("never stopped")

    return reply


def command(code):
    return "code_execution_tool", {"runtime": "terminal", "code": code}


def counting(form):
    numbers = itertools.count()
    return lambda name, args: form.format(next(numbers))


def needs(host, path):
    if not host.has(path):
        pytest.skip(f"this host has no {path}")


def test_a_failing_call_is_warned_about_once_then_stopped(host):
    run = host.run(forever(command("make")), result=FAILS)
    assert (len(run.tools), run.asked, run.error, run.shown("response")) == (4, 4, "", [run.final])
    assert "`code_execution_tool` failed 4 times" in run.final and "send a message" in run.final
    assert len(run.told("system_warning")) == 1
    assert [result.startswith("[Misformat Guard") for result in run.told("tool_result")] == [False, True, True, True]
    assert host.run([shell("make")], result=FAILS, chat=run.chat).final == "END"


@pytest.mark.parametrize(
    ("settings", "calls", "warnings"),
    [
        ({"tool_repeat_action": "warn"}, 7, 1),
        ({"tool_repeat_action": "stop"}, 4, 0),
        ({"tool_repeat_stop_threshold": 0}, 7, 1),
        ({"tool_repeat_warn_threshold": 0, "tool_repeat_stop_threshold": 3}, 3, 0),
        ({"tool_repeat_ignored_tools": ["code_execution_tool"]}, 7, 0),
        ({"tool_repeat_guard_enabled": False}, 7, 0),
        ({"tool_repeat_error_patterns": ["^oops"]}, 7, 1),
    ],
)
def test_settings(plain_host, settings, calls, warnings):
    plain_host.configure(**settings)
    run = plain_host.run([shell("make", f"Try {n}.") for n in range(7)], result=FAILS)
    assert (len(run.tools), len(run.told("system_warning"))) == (calls, warnings)


def test_white_space_counts_only_without_normalizing(plain_host):
    replies = [shell("make" + " " * n) for n in range(6)]
    assert len(plain_host.run(replies, result=FAILS).tools) == 6
    plain_host.configure(tool_repeat_normalize_args=True)
    assert len(plain_host.run(replies, result=FAILS).tools) == 4


@pytest.mark.parametrize(
    ("replies", "result", "asked"),
    [
        (forever(command("make")), RuntimeError("no"), 4),
        (forever(command("make")), counting("Error at 10:00:1{}: down"), 4),
        (forever(command("ls")), "a.txt", 7),
        (forever(command("a"), command("b")), "ok", 8),
        (forever(command("a"), command("b"), command("c"), command("d")), FAILS, 7),
        (forever(command("ls")), counting("3 files, took {} ms"), 7),
        (lambda number, body: shell(f"pip install x{number}"), "Error: no network", 6),
        ([shell("make")] * 20, FAILS, 4),
        (
            lambda number, body: call("text_editor", action="write", path="a.txt", content=LOOPING_FILE + str(number)),
            "",
            4,
        ),
    ],
    ids=[
        "raises",
        "only the clock changes",
        "same success",
        "pair",
        "cycle of four",
        "clock",
        "one error",
        "identical reply",
        "our refusals",
    ],
)
def test_stopped(plain_host, replies, result, asked):
    run = plain_host.run(replies, result=result)
    assert (run.asked, run.error) == (asked, "") and run.final.startswith("Misformat Guard stopped")


def test_an_unknown_tool_is_stopped_also_with_the_check_of_calls_off(plain_host):
    plain_host.configure(check_calls_enabled=False)
    run = plain_host.run(lambda number, body: call("no_such_tool", n=number))
    assert run.asked == 4 and run.final.startswith("Misformat Guard stopped")


POLL = call("code_execution_tool", runtime="output", session=0)


@pytest.mark.parametrize(
    ("replies", "result"),
    [
        ([POLL] * 20, "still running"),
        ([reply for n in range(10) for reply in (call("wait", seconds=5), shell("cat status", str(n)))], "building"),
        ([shell("tail log", str(n)) for n in range(14)], counting("line {}")),
        ([shell("pytest", str(n)) for n in range(8)], counting("Error: {} tests fail")),
        (
            [
                reply
                for n in range(7)
                for reply in (call("text_editor", action="write", path="a.txt", content=str(n)), shell("pytest"))
            ],
            FAILS,
        ),
        ([shell(f"wc {n}.txt") for n in range(14)], "ok"),
        ([shell("make", str(n)) for n in range(4)], "Built with no error.\nerror count: 0"),
    ],
    ids=["polling", "waiting", "changing results", "changing errors", "edit and test", "many files", "the word error"],
)
def test_never_stopped(plain_host, replies, result):
    run = plain_host.run(replies, result=result)
    assert (len(run.tools), run.final, run.told("system_warning")) == (len(replies), "END", [])


@pytest.mark.parametrize("action", ["warn", "warn_then_stop"])
@pytest.mark.parametrize("poll", [POLL, shell("tail -5 build.log")], ids=["output", "log"])
def test_identical_polls_survive(host, poll, action):
    host.configure(tool_repeat_action=action)
    run = host.run([poll] * 8, result="still running")
    assert (len(run.tools), run.final, run.told("system_warning")) == (8, "END", [])


def test_with_only_warnings_an_identical_failing_reply_still_ends_in_our_message(plain_host):
    plain_host.configure(tool_repeat_action="warn")
    run = plain_host.run([shell("make")] * 20, result=FAILS)
    assert run.error == "" and "same as the one before" in run.final


def test_the_warning_says_what_was_tried_and_the_stop_what_was_spent(host):
    run = host.run(lambda number, body: shell(f"pip install x{number}"), result="Error: no network")
    [warning] = run.told("system_warning")
    assert "pip install x0" in warning and "pip install x3" in warning
    assert "6 model requests" in run.final and "`code_execution_tool pip install x5`" in run.final


def test_a_busy_terminal_whose_state_is_not_known(host):
    own = next(host.root.glob("plugins/*/prompts/fw.code.running.md"), None)
    words = own.read_text().replace("{{session}}", "0") if own else "Terminal session 0 might be still running. Check."
    run = host.run([shell(f"tail {number}.log") for number in range(10)], result=f"line 1\n\n[SYSTEM: {words}] ")
    assert ["did NOT run" in result for result in run.told("tool_result")] == [True] * 10
    assert run.final == "END"
    timed_out = counting("line {} [SYSTEM: Process might be still running. Check.]")
    assert host.run([shell(f"make {n}") for n in range(7)], result=timed_out).told("system_warning") == []


def test_a_reload_does_not_reset_a_count(plain_host):
    replies = [shell("make", str(n)) for n in range(9)]
    held = Reply(replies[2], after=Event())
    chat = plain_host.begin([*replies[:2], held, *replies[3:]], result=FAILS)
    until(lambda: len(plain_host.provider.script.requests) == 3)
    plain_host.reload()
    held.after.set()
    assert len(plain_host.finish(chat).tools) == 4


def test_a_superior_takes_its_subordinates_stop_for_a_failure(host):
    def reply(number, body):
        return (
            shell("make", str(number))
            if number % 5
            else call("call_subordinate", str(number), message="go", reset=True)
        )

    run = host.run(reply, result=FAILS)
    assert run.asked == 20 and "`call_subordinate` failed 4 times" in run.final


def test_polling_has_an_end(plain_host):
    run = plain_host.run([POLL] * 130, result="still running")
    assert len(run.tools) == 120 and "nothing new" in run.final


def test_a_call_repeated_inside_parallel(real_host):
    def batch(number, body):
        return call("parallel", tool_calls=[json.loads(shell("make")), json.loads(shell(f"ls {number}"))])

    run = real_host.run(batch, result=lambda name, args: FAILS if args["code"] == "make" else args["code"])
    assert run.asked == 4 and "`code_execution_tool` failed 4 times" in run.final


def test_the_stop_holds_in_a_subordinate(real_host):
    replies = [call("call_subordinate", message="build", reset=True), *(shell("make", str(n)) for n in range(4))]
    run = real_host.run(replies, result=FAILS)
    assert (len(run.tools), run.final) == (4, "END")
    assert run.told("tool_result")[0].startswith("Misformat Guard stopped")


def test_the_stop_holds_with_a_goal_active(real_host):
    needs(real_host, "plugins/_goal/tools/goal.py")
    replies = [call("goal", action="create", objective="Build it"), *(shell("make", str(n)) for n in range(9))]
    run = real_host.run(replies, result=FAILS)
    assert len(run.tools) == 4 and run.final.startswith("Misformat Guard stopped")


def test_new_calls_that_succeed_earn_one_truthful_remark_and_no_stop(host):
    run = host.run([shell(f"migrate {n}.sql") for n in range(15)], result="INSERT 0 1")
    [remark] = run.told("system_warning")
    assert (len(run.tools), run.final, set(run.told("tool_result"))) == (15, "END", {"INSERT 0 1"})
    assert "If that is expected, go on" in remark and "Repeated" not in remark


@pytest.mark.parametrize("result", ["sent", FAILS])
def test_an_identical_reply_that_does_more_than_wait_runs_once(plain_host, result):
    assert len(plain_host.run([shell("python send_invoice.py; sleep 1")] * 20, result=result).tools) == 1


def test_under_a_goal_plain_sentences_do_not_go_on_for_ever(real_host):
    needs(real_host, "plugins/_goal/tools/goal.py")
    goal, sentences = call("goal", action="create", objective="Build it"), ["It is built.", "All is done."]
    run = real_host.run([goal, *sentences * 20])
    assert (run.asked, run.final) == (3, "All is done.")
    assert real_host.run([goal, sentences[0], shell("make"), *sentences]).asked == 5
