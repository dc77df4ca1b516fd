"""The same script on a host with and without the plugin. Every difference is listed here, or is a failure."""

import contextlib
import json
import re

import honest_runs
import pytest
from replies import CUT, LOOPING_FILE, LS, answer, call, raw_shell, shell, write

_CLOCK = re.compile(r"\s*\[EXTRAS\].*", re.S)
_REMARK = re.compile(r'\s*\{"system_warning": ?"Note: the last \d+ calls brought no result[^"]*"\}')


def outcome(run):
    return run.tools, run.asked, run.whole_final, run.error.partition(":")[0]


def conversation(request):
    """Intended in every run: the quoting rules, a request for usage, the layout of a call, a remark on a batch."""
    messages = []
    for message in request["messages"][1:]:
        content = message["content"]
        text = _REMARK.sub("", _CLOCK.sub("", content if isinstance(content, str) else content[0]["text"]), count=1)
        with contextlib.suppress(ValueError):
            text = json.loads(text)
        messages += [(message["role"], text)] * bool(text)
    return messages, request.keys() - {"stream_options"}


def assert_no_difference(work, hosts):
    bare, guarded = map(work.play, hosts)
    assert (len(bare.tools), bare.final) == (len(work.steps), "All done.")
    assert outcome(guarded) == outcome(bare)
    assert list(map(conversation, guarded.script.requests)) == list(map(conversation, bare.script.requests))


@pytest.mark.parametrize("seed", [*range(12), *(pytest.param(n, marks=pytest.mark.fuzz) for n in range(12, 330))])
def test_honest_work_on_the_standin(standin_pair, seed):
    assert_no_difference(honest_runs.generate(seed), standin_pair)


@pytest.mark.parametrize("seed", range(1000, 1006))
def test_honest_work_on_the_real_host(real_pair, seed):
    assert_no_difference(honest_runs.generate(seed, longest=16), real_pair)


def test_every_form_of_argument(real_pair):
    steps = [(name, args, f"result {n}") for n, (name, args) in enumerate(honest_runs.ARGUMENT_FORMS)]
    assert_no_difference(honest_runs.scripted(steps), real_pair)


POLL = call("code_execution_tool", runtime="output", session=0)
TWO = LS + shell("pwd")
ERROR = "Error: no"
STOP = "Misformat Guard stopped"
# The replies and the tools' result; then, without and with the plugin, the calls, the requests and how the turn ends.
INTENDED = {
    "identical polls go on": ([POLL] * 5, "running", (1, 3, "error"), (5, 6, "END")),
    "a failing call is stopped": ([shell("make", str(n)) for n in range(9)], ERROR, (9, 10, "END"), (4, 4, STOP)),
    "an identical failing reply ends in a reason": ([shell("make")] * 9, ERROR, (1, 3, "error"), (1, 4, STOP)),
    "several calls are refused": ([TWO], "ok", (1, 2, "END"), (0, 2, "END")),
    "the first of several runs when it comes again": (
        [TWO] * 2 + [TWO.replace("One", "A")],
        "ok",
        (2, 4, "END"),
        (1, 4, "END"),
    ),
    "a call that is taken back is asked about": ([f"{LS}\nDo not run that."], "ok", (1, 2, "END"), (0, 2, "END")),
    "a call after an announcement runs": ([f"Let me look:\n{LS}"], "ok", (0, 1, "Let me"), (1, 2, "END")),
    "a broken call is mended": ([raw_shell('echo "a", "b"')], "ok", (0, 1, "{"), (1, 2, "END")),
    "a cut-off call is not the answer": ([CUT, shell("/cache")], "ok", (0, 1, "{"), (0, 3, "END")),
    "a write without content is refused": (
        [call("text_editor", action="write", path="a")],
        "ok",
        (1, 2, "END"),
        (0, 2, "END"),
    ),
    "a call in doubt is asked about": ([call("search_engine")], "ok", (1, 2, "END"), (0, 2, "END")),
    "a looping file needs the user": ([write(LOOPING_FILE)], "ok", (1, 2, "END"), (0, 2, "END")),
    "a looping answer is sent twice": ([answer(LOOPING_FILE)] * 2, "ok", (0, 1, "I will"), (0, 2, "I will")),
}


@pytest.mark.parametrize("case", INTENDED)
def test_an_intended_difference(real_pair, case):
    replies, result, *expected = INTENDED[case]
    assert expected[0] != expected[1]
    for host, (calls, requests, ending) in zip(real_pair, expected, strict=True):
        run = host.run(replies, result=result, chunk=1 if len(replies[0]) < 400 else 0)
        assert (len(run.tools), run.asked) == (calls, requests)
        assert ("error" if run.error else run.final).startswith(ending)


def test_a_sleep_makes_no_poll(real_pair):
    bare, guarded = (outcome(host.run([shell("./send; sleep 1")] * 9, result="sent")) for host in real_pair)
    assert guarded == bare and len(guarded[0]) == 1
