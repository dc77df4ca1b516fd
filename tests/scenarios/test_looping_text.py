"""Text that repeats itself, in a call and in the stream. The question itself is tested in the browser."""

import json

import pytest
from harness.host import SECRET
from harness.provider import Reply
from replies import LOOPING_FILE, LS, LS_CALL, call

WRITE = call("text_editor", action="write", path="a.txt", content=LOOPING_FILE)
ENDLESS_WRITE = call("text_editor", action="write", path="a.txt", content=LOOPING_FILE * 30)


@pytest.mark.parametrize(("mode", "why"), [("ask", "No page was open"), ("refuse", "without asking")])
def test_the_refusal_is_the_tools_result(host, mode, why):
    host.configure(degeneracy={"mode": mode})
    run = host.run([WRITE], chunk=64)
    [result] = run.told("tool_result")
    assert run.tools == [] and why in result and "60 times" in result and "Shorten" in result


def test_four_refused_files_are_not_called_the_same_call(host):
    host.configure(degeneracy={"mode": "refuse"})
    run = host.run([WRITE.replace("a.txt", f"file-{n}.txt") for n in range(4)], chunk=64)
    assert run.tools == [] and "4 calls in a row to `text_editor` were not run" in run.final


@pytest.mark.parametrize("settings", [{"mode": "warn"}, {"allow_tools": ["text_editor"]}, {"enabled": False}])
def test_a_call_that_is_let_through_is_never_cut(plain_host, settings):
    plain_host.configure(degeneracy=settings)
    assert plain_host.run([ENDLESS_WRITE], chunk=500).tools[0][1]["content"] == LOOPING_FILE * 30


def test_a_looping_answer_is_withdrawn(plain_host):
    assert plain_host.run([call("response", text=LOOPING_FILE)]).shown("response") == ["END"]


def test_a_loop_inside_parallel(real_host):
    batch = call("parallel", tool_calls=[json.loads(LS), json.loads(WRITE)])
    assert real_host.run([batch]).tools == []
    real_host.configure(degeneracy={"allow_tools": "text_editor"})
    assert len(real_host.run([batch]).tools) == 2


def test_a_refused_native_call_gets_its_output(responses_host):
    run = responses_host.run(
        [Reply("Writing.", native=("text_editor", {"action": "write", "path": "a", "content": LOOPING_FILE}))]
    )
    outputs = [item for item in run.script.requests[1]["input"] if item.get("type") == "function_call_output"]
    assert run.tools == [] and "Not run" in outputs[0]["output"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(LOOPING_FILE * 9),
        Reply("wait no the other one " * 900),
        Reply(LS, reasoning=LOOPING_FILE),
        Reply(ENDLESS_WRITE),
    ],
    ids=["lines", "one line", "reasoning", "a call"],
)
def test_a_runaway_is_cut_kept_out_of_history_and_retried(host, reply):
    host.configure(retry_style="warn")
    run = host.run([reply, LS], chunk=100)
    assert (run.tools, run.replies[0]) == ([LS_CALL], "{}")
    assert "repeating itself" in run.told("system_warning")[0]
    assert len(run.steps[0]["content"]) < (19_000 if reply.text is ENDLESS_WRITE else 2500)


def test_incidents_are_masked_and_bounded(plain_host):
    plain_host.configure(degeneracy={"incidents": 2})
    plain_host.run(
        [
            call("text_editor", action="write", path="a.txt", content=f"please log in with {SECRET}\n" * n)
            for n in (30, 40, 50)
        ]
    )
    incidents = [json.loads(file.read_text()) for file in sorted(plain_host.plugin.glob("stats/incidents/*"))]
    assert [incident["measurements"]["copies"] for incident in incidents] == [40, 50]
    last = incidents[-1]
    assert (last["format_version"], last["tool"], last["criterion"], 780 < len(last["tail"]) <= 800) == (
        1,
        "text_editor",
        "identical_run",
        True,
    )
    assert "hunter" not in last["tail"] and "§§secret(TOKEN)" in last["tail"]


@pytest.mark.parametrize(("max_rounds", "notices"), [(2, ["2", "52"]), (0, [])])
def test_the_long_session_notice(plain_host, max_rounds, notices):
    plain_host.configure(degeneracy={"max_rounds": max_rounds})
    first = plain_host.run([])
    run = plain_host.run([call("search_engine", query=str(n)) for n in range(52 if notices else 3)], chat=first.chat)
    assert [line.split()[2] for line in first.shown("warning") + run.shown("warning")] == notices


def test_the_check_tool_is_not_judged_itself(plain_host):
    rows = "0,0,0,0\n" * 40
    asked = [
        {"text": LOOPING_FILE * 30},
        {"text": rows},
        {"text": rows, "kind": "output"},
        {},
        {"text": "a", "kind": "b"},
    ]
    run = plain_host.run([call("degeneracy_check", **args) for args in asked], chunk=500)
    results = [json.loads(result) for result in run.told("tool_result")]
    assert [result.get("degenerate", result["ok"] or "refused") for result in results] == [
        True,
        False,
        True,
        "refused",
        "refused",
    ]


def test_the_slash_commands(plain_host):
    def command(arguments):
        return plain_host.call(".admin.loop_check:degeneracy_command", arguments, "")

    command("clear")
    assert command("last") == "No looping text has been saved."
    plain_host.run([WRITE])
    assert "You are asked" in command("")
    assert "1 of at most 200" in command("")
    assert "the argument content of text_editor repeats one line 60 times" in command("last")
    assert "60 times" in command(f"check {LOOPING_FILE}") and "No loop" in command("check rye")
    assert "/degeneracy check TEXT" in command("check") and "/degeneracy last" in command("what")
    assert command("clear") == "Saved examples deleted: 1."


def test_a_short_answer_that_repeats_is_given_when_it_is_sent_again(host):
    text = "I will not skip the tests.\n" * 100
    run = host.run([call("response", text=text)] * 2, chunk=500)
    assert (run.final, run.asked, run.error) == (text, 2, "")


RUNAWAY = "The cache is cleared.\n" + "I will check the file again, and then again.\n" * 2100
LOOPING_TABLE = "The cache is cleared.\n\n" + "| the file | checked again |\n" * 3000
"""The watch on the stream lets data through, so this one is refused only for its last line."""


@pytest.mark.parametrize(
    "replies",
    [
        [call("response", text=RUNAWAY)] * 2,
        [LOOPING_TABLE + "\nLet me check the whole of it once more, to be quite sure:", "It is fine."],
    ],
    ids=["sent again", "before the next answer"],
)
def test_of_a_long_answer_that_loops_at_most_the_beginning_is_shown(host, replies):
    run = host.run(replies + replies[-1:], chunk=8000)
    assert len(run.final) < 5000
    assert max(map(len, run.bubbles)) < 5000
    assert run.final.startswith("The cache is cleared.")
    assert "only repeated itself" in run.final
