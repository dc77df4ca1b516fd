"""The line under an answer says what was not done, until a fact shows that it was."""

import json

import pytest
from harness.provider import Script
from replies import BUSY, LINES, LS, answer, call, editor, shell

MAKE = shell("make")
MISS = editor("/w/pump.conf", "patch", old_text="a", new_text="b")
NOT_FOUND = "error patching /w/pump.conf: old_text not found"
WAIT = call("code_execution_tool", runtime="output")
TIMED_OUT = "[SYSTEM: Returning control to agent after 30 seconds with no output.]"


def elsewhere(code):
    return call("code_execution_tool", runtime="terminal", session=1, code=code)


def batch(*calls, **more):
    return call("parallel", tool_calls=[json.loads(each) for each in calls], **more)


def missing_patch(name, args):
    return NOT_FOUND if args.get("old_text") == "a" else "ok"


# Each step is a reply, with its tool's result if it reaches one. Then comes what the line must name, or "".
HISTORIES = {
    "a push, and a pull": ([(shell("git push"), BUSY), (elsewhere("git pull"), "ok")], "`git push` did not run"),
    "a push, in another session": ([(shell("git push"), BUSY), (elsewhere("git push origin main"), "ok")], ""),
    "fewer arguments": ([(shell("make test lint"), BUSY), (elsewhere("make test"), "ok")], "`make test lint`"),
    "one of two commands": ([(shell("make && ./ship"), BUSY), (elsewhere("make"), "ok")], "`make && ./ship`"),
    "both, one by one": ([(shell("make && ./ship"), BUSY), (elsewhere("make"), "ok"), (shell("./ship"), "ok")], ""),
    "behind a command that failed": ([(shell("./ship"), BUSY), (shell("make && ./ship"), "Error: 2")], "`./ship`"),
    "behind a test that failed": ([(shell("./ship"), BUSY), (shell("test -f a && ./ship"), "Error: 1")], "`./ship`"),
    "behind one that passed": ([(shell("./ship"), BUSY), (shell("make && ./ship"), "ok")], ""),
    "only in case of a failure": ([(shell("./ship"), BUSY), (shell("make || ./ship"), "ok")], "`./ship`"),
    "first in a chain that failed": ([(MAKE, BUSY), (shell("cd /w && make && ./a && ./b"), "Error: 2")], ""),
    "the same chain, which failed": ([(shell("make && ./ship"), BUSY), (elsewhere("make && ./ship"), "Error: 2")], ""),
    "a command that failed": ([(MAKE, "Error: exit 1")], ""),
    "a patch": ([(MISS, NOT_FOUND)], "the patch to `pump.conf` failed (old_text not found)."),
    "a patch, and a read": ([(MISS, NOT_FOUND), (editor("/w/pump.conf", "read"), "c")], "`pump.conf` failed"),
    "a patch, and another": (
        [(MISS, NOT_FOUND), (editor("/w/pump.conf", "patch", old_text="x", new_text="y"), "ok")],
        "`pump.conf` failed",
    ),
    "a patch, corrected": ([(MISS, NOT_FOUND), (MISS.replace('"a"', '"c"'), "ok")], ""),
    "a patch, by sed": ([(MISS, NOT_FOUND), (shell("sed -i s/c/b/ /w/pump.conf"), "")], ""),
    "a patch that was applied, sent again": ([(MISS, "ok"), (editor("/w/b", "read"), "b"), (MISS, NOT_FOUND)], ""),
    "the same, after another change": ([(MISS, "ok"), (shell("git stash"), "ok"), (MISS, NOT_FOUND)], "`pump.conf`"),
    "a misspelt path": (
        [(MISS.replace("conf", "cnf"), "error patching /w/pump.cnf: file not found"), (MISS, "ok")],
        "",
    ),
    "a path in quotes": (
        [(editor('"/w/a"', "write", content="a"), None), (editor("/w/a", "write", content="a"), "")],
        "",
    ),
    "refused, and another command": ([(f"You could run:\n{shell('./ship')}", None), (LS, "a")], "`./ship` did not run"),
    "cut off": ([(shell("make test")[:-5], None), ("No.", None)], "`make te…` did not run (it was cut off)."),
    "cut off, and its tool ran": ([(shell("make test")[:-5], None), ("No.", None), (shell("pwd"), "/")], ""),
    "two calls, and one came again": ([(f"{MAKE}\n{shell('./ship')}", None), (MAKE, "ok")], "`./ship` did not run"),
    "a refused batch": ([(batch(MAKE, shell("a &amp;&amp; b")), None)], "`make` did not run"),
    "no call": ([('{"thoughts": ["Hm."]}', None)], ""),
    "an answer under another name": ([(call("final_answer", text="Seven."), None)], ""),
    "a call that was only quoted": (
        [(f"The file says:\n{MAKE}\nIs that all?", None), (answer(f"It holds {MAKE}"), None)],
        "",
    ),
    "a call that was only claimed": (
        [(f"The file says:\n{MAKE}\nIs that all?", None), (answer("I ran make."), None)],
        "`make` did not run",
    ),
    "the running command, sent again": ([(MAKE, TIMED_OUT), (shell("make", "2"), BUSY)], ""),
    "an answer to a question": ([(shell("yes"), BUSY)], ""),
    "a swallowed echo": ([(shell("echo hello; ls"), BUSY)], ""),
    "a swallowed wait": ([(shell("sleep 30; tail build.log"), BUSY)], ""),
    "a swallowed empty command": ([(shell(""), BUSY)], ""),
    "swallowed work, and a read": ([(shell("python /w/a"), BUSY), (editor("/w/a", "read"), "a")], "`python /w/a`"),
    "swallowed work, and a wait": ([(shell("make test"), BUSY), (WAIT, "Built.")], "(the terminal was busy)"),
    "a swallowed here-document": (
        [(shell("cat > /w/a.txt <<'E'\na\nE"), BUSY), (editor("/w/a.txt", "write", content="a"), "ok")],
        "",
    ),
    "run from its folder": ([(shell("python /w/a.py"), BUSY), (shell("cd /w && python a.py"), "ok")], ""),
    "only the folder is the same": ([(shell("cd /w && make test"), BUSY), (shell("cd /w && ls"), "ok")], "make test"),
    "in another folder": ([(shell("cd /w && rm -r cache"), BUSY), (shell("cd /x && rm -r cache"), "ok")], "/w"),
}


@pytest.mark.parametrize("history", HISTORIES)
def test_what_stands_under_the_answer(plain_host, history):
    steps, named = HISTORIES[history]
    results = iter([result for _, result in steps if result is not None])
    run = plain_host.run([reply for reply, _ in steps], result=lambda *call: next(results))
    assert named in run.not_done if named else run.not_done == ""
    assert list(results) == []


def test_the_line_is_an_item_of_its_own_and_costs_no_request(real_pair):
    bare, guarded = (host.run([shell("make test"), answer("The tests pass.")], result=BUSY) for host in real_pair)
    line = "Not done: the command `make test` did not run (the terminal was busy)."
    assert bare.bubbles == ["The tests pass."]
    assert guarded.bubbles == ["The tests pass.", line]
    assert guarded.whole_final == f"The tests pass.\n\n{line}"
    assert guarded.asked == bare.asked


def test_an_answer_that_is_json_is_returned_untouched(host):
    run = host.run([MISS, answer('{"ok": true}')], result=NOT_FOUND)
    assert run.whole_final == '{"ok": true}'
    assert "`pump.conf` failed" in run.not_done


def test_a_claim_in_plain_text_is_shown_with_the_line(host):
    run = host.run([f"I am tidying up.\n{shell('rm -r old')}", *["I removed it."] * host.plain_tries])
    assert run.shown("response") == ["I removed it."]
    assert "`rm -r old` did not run" in run.not_done


def test_an_invented_tool_gets_no_line(real_host):
    assert real_host.run([call("no_such_tool", thing="a")]).not_done == ""


def test_a_patch_that_misses_inside_a_batch(real_host):
    assert "`pump.conf` failed" in real_host.run([batch(MAKE, MISS)], result=missing_patch).not_done


def test_a_job_that_was_never_collected(real_host):
    assert "`make`" in real_host.run([batch(MAKE, wait=False)]).not_done


def test_the_user_sees_what_a_subordinate_left_undone(real_host):
    run = real_host.run([call("call_subordinate", message="go", reset=True), MISS], result=missing_patch)
    assert "END\n\nNot done: the patch" in run.told("tool_result")[0]
    assert "END\n\nNot done: the patch" in run.whole_final
    assert run.bubbles[-1].startswith("Not done: the patch")


def test_a_superior_can_make_it_good(real_host):
    replies = [call("call_subordinate", message="go", reset=True), MISS, answer("Done."), MISS.replace('"a"', '"c"')]
    assert real_host.run(replies, result=missing_patch).whole_final == "END"


def test_an_api_caller_gets_the_line_too(real_host):
    real_host.provider.script = Script([MISS], result=missing_patch)
    assert "END\n\nNot done: the patch" in real_host.call("test_callers:external_api")[1]["response"]


@pytest.mark.parametrize(
    ("later", "is_done"),
    [
        ({"action": "patch", "old_text": LINES[200], "new_text": "other = 1\n"}, False),
        ({"action": "patch", "old_text": LINES[7], "new_text": "seat_7 = 0\n"}, True),
        ({"action": "patch", "old_text": LINES[7], "new_text": "seat_7 = None\n"}, True),
        ({"action": "write", "content": "".join(LINES[1:])}, True),
    ],
    ids=["other lines", "the wanted text", "the nearest lines", "a rewrite"],
)
def test_a_missed_patch_is_cleared_by_its_file(working_host, shop, later, is_done):
    miss = editor(shop, "patch", old_text="seat_7 = 'row 49'\n", new_text="seat_7 = 0\n")
    run = working_host.run([editor(shop, "read", line_to=340), miss, call("text_editor", path=str(shop), **later)])
    assert shop.read_text() != "".join(LINES)
    assert bool(run.not_done) != is_done


@pytest.mark.parametrize(
    ("later", "text", "is_done"),
    [
        (shell("python mend.py"), "a = 1\n", True),
        (shell("python append.py"), "".join([*LINES, "a = 1\n"]), False),
        (shell("python shop.py > out.log"), None, False),
        (editor("/elsewhere/shop.py", "write", content="a = 1"), None, False),
    ],
    ids=["a script rewrites it", "a script adds a line", "only named", "another file of that name"],
)
def test_any_program_may_rewrite_the_file(plain_host, shop, later, text, is_done):
    def result(name, args):
        if args.get("old_text"):
            return f"error patching {shop}: old_text not found"
        if text:
            shop.write_text(text)
        return "ok"

    run = plain_host.run([editor(shop, "patch", old_text="b", new_text="c"), later], result=result)
    assert bool(run.not_done) != is_done
