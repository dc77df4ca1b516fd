"""Edits against their files, answers against what ran, and narration. Played on the bare host too."""

import json

import pytest
from harness.provider import Script
from replies import BUSY, LINES, LS, LS_CALL, answer, call, editor, listing, shell


def actions(run):
    return [args.get("action") or args["code"] for _, args in run.tools]


def events(host):
    return [(e["kind"], e["outcome"], e["watched"]) for e in host.call(".admin.statistics:stats")["events"]]


def test_a_write_that_would_drop_unseen_lines_is_told_so_and_runs_when_it_comes_again(real_pair, shop):
    replies = [editor(shop, "read"), editor(shop, "write", content="".join(LINES[:100]))]
    bare, guarded = (host.run(replies, result=listing(LINES[:100])) for host in real_pair)
    assert (actions(bare), actions(guarded)) == (["read", "write"], ["read"])
    assert "has 340 lines. Your call would delete 240 of them" in json.dumps(guarded.script.requests[2])
    assert guarded.not_done.startswith("the write to `shop.py` did not run (it would drop 240 lines of shop.py")
    again = real_pair[1].run([*replies, replies[1]], result=listing(LINES[:100]))
    assert (again.tools, again.not_done) == (bare.tools, "")


@pytest.mark.parametrize("how", ["editor", "terminal", "own write"])
def test_what_the_model_has_read_printed_or_written_counts_as_seen(plain_host, shop, how):
    first, result = {
        "editor": (editor(shop, "read"), listing(LINES)),
        "terminal": (shell(f"cat {shop}"), "".join(LINES).replace("\n", "\r\n")),
        "own write": (editor(shop, "write", content="".join(LINES)), "ok"),
    }[how]
    run = plain_host.run([first, editor(shop, "write", content="".join(LINES[9:]))], result=result)
    assert (len(run.tools), run.asked) == (2, 3)


def test_a_context_patch_is_applied_as_the_editor_would(real_host, shop):
    breaking, sound = (editor(shop, "patch", patch_text=f"@@ {LINES[0]}+{new}\n") for new in ("if a:", "a = 1"))
    run = real_host.run([breaking, sound])
    assert len(run.tools) == 1 and "The parser says of line 3: expected an indented" in json.dumps(run.script.requests)
    assert shop.read_text() == "".join(LINES)


def test_a_line_that_holds_a_secret_counts_as_seen_and_no_text_of_the_file_is_stored(real_host, tmp_path):
    (file := tmp_path / "a.conf").write_text('user = unlisted-name\ntoken = hunter"2\\pass-é\nport = 80\n')
    real_host.call(".admin.statistics:reset")
    change = editor(file, "write", content="user = b\ntoken = §§secret(TOKEN)\nport = 80\n")
    run = real_host.run([change])
    assert "would delete 1 of them" in json.dumps(run.script.requests[1])
    stored = [
        real_host.call(".admin.statistics:case_file", str(e["id"]))
        for e in real_host.call(".admin.statistics:stats")["events"]
    ]
    assert "drops_unseen" in json.dumps(stored) and "unlisted-name" not in json.dumps(stored)


def test_an_include_of_a_missing_file(plain_host, shop):
    missing, there = (call("notify_user", message=f"See §§include({file})") for file in (f"{shop}x", shop))
    assert (len(plain_host.run([missing]).tools), len(plain_host.run([there]).tools)) == (0, 1)


def busy_unless_elsewhere(name, args):
    return "done" if args.get("session") else f"Building...\n\n{BUSY}"


def test_a_swallowed_command_is_named_at_once_and_under_the_answer(real_pair):
    replies = [shell("make test"), *[answer("The tests pass.")] * 2]
    bare, guarded = (host.run(replies, result=busy_unless_elsewhere) for host in real_pair)
    assert (bare.asked, bare.final, bare.not_done) == (2, "The tests pass.", "")
    notice, reminder = guarded.told("tool_result")
    assert notice.count("did NOT run") == 1 and "The command `make test` did NOT run" in reminder
    line = "Not done: the command `make test` did not run (the terminal was busy)."
    assert guarded.bubbles == [guarded.whole_final] == [f"The tests pass.\n\n{line}"]


@pytest.mark.parametrize(("later", "is_done"), [("cd /w && make test", True), ("ls", False)])
def test_it_is_made_good_only_by_a_like_command(plain_host, later, is_done):
    elsewhere = call("code_execution_tool", runtime="terminal", session=1, code=later)
    run = plain_host.run([shell("make test"), elsewhere], result=busy_unless_elsewhere)
    assert (run.asked, bool(run.not_done)) == ((3, False) if is_done else (4, True))


def test_a_busy_terminal_stops_a_turn_only_once_its_job_prints_nothing_new(plain_host):
    replies, counter = [shell(f"ls {n}") for n in range(9)], iter(range(99))
    assert len(plain_host.run(replies, result=lambda *call: f"Built file{next(counter)}.o\n{BUSY}").tools) == 9
    assert "8 commands did not run" in plain_host.run(replies, result=BUSY).final


MISS = editor("/w/pump.conf", "patch", old_text="a", new_text="b")


def missing_patch(name, args):
    return "error patching /w/pump.conf: old_text not found" if args.get("old_text") == "a" else "Error: exit 1"


@pytest.mark.parametrize(
    ("replies", "not_done"),
    [
        ([MISS], "the patch to `pump.conf` failed (old_text not found)."),
        ([MISS, editor("/w/pump.conf", "read")], "the patch to `pump.conf` failed (old_text not found)."),
        ([MISS, MISS.replace('"a"', '"c"')], ""),
        ([MISS, shell("sed -i s/c/b/ /w/pump.conf")], ""),
        ([shell("make")], ""),
        ([LS[:-4], "No."], "a call to `code_execution_tool` did not run (it was cut off)."),
        ([LS[:-4], "No.", shell("pwd")], ""),
        (['{"thoughts": ["Hm."]}'], ""),
    ],
)
def test_what_stands_under_the_answer(plain_host, replies, not_done):
    assert plain_host.run(replies, result=missing_patch).not_done == not_done


@pytest.mark.parametrize(
    ("later", "writes", "is_done"),
    [
        (shell("python mend.py"), True, True),
        (shell("cp /w/new.py shop.py"), True, True),
        (shell("python shop.py > out.log"), False, False),
        (editor("/elsewhere/shop.py", "write", content="a = 1"), False, False),
    ],
    ids=["a script", "a copy", "only named", "another file of that name"],
)
def test_a_failed_edit_is_made_good_by_whatever_writes_its_file(plain_host, shop, later, writes, is_done):
    def result(name, args):
        if args.get("old_text"):
            return f"error patching {shop}: old_text not found"
        if writes:
            shop.write_text("a = 1\n")
        return "ok"

    run = plain_host.run([editor(shop, "patch", old_text="b", new_text="c"), later], result=result)
    assert bool(run.not_done) != is_done


def terminal(**args):
    return call("code_execution_tool", **{"runtime": "terminal", **args})


WAIT, TIMED_OUT = terminal(runtime="output"), "[SYSTEM: Returning control to agent after 30 seconds with no output.]"
NOT_FOUND, HERE_DOCUMENT = "error patching /w/pump.conf: old_text not found", "cat > /w/a.txt <<'E'\na\nE"
HISTORIES = {
    "a patch that was applied, sent again": ([(MISS, "ok"), (editor("/w/b", "read"), "b"), (MISS, NOT_FOUND)], True),
    "the same, after another change": ([(MISS, "ok"), (shell("git stash"), "ok"), (MISS, NOT_FOUND)], False),
    "a misspelt path": (
        [(MISS.replace("conf", "cnf"), "error patching /w/pump.cnf: file not found"), (MISS, "ok")],
        True,
    ),
    "a path in quotes": (
        [(editor('"/w/a"', "write", content="a"), None), (editor("/w/a", "write", content="a"), "")],
        True,
    ),
    "an answer under another name": ([(call("final_answer", text="Seven."), None)], True),
    "a call that was only quoted": (
        [(f"The file says:\n{LS}\nIs that all?", None), (answer(f"It holds {LS}"), None)],
        True,
    ),
    "a call that was only claimed": (
        [(f"The file says:\n{LS}\nIs that all?", None), (answer("I ran ls."), None)],
        False,
    ),
    "the running command, sent again": (
        [(shell("make"), TIMED_OUT), (shell("make", "2"), BUSY), (WAIT, "Built.")],
        True,
    ),
    "the same, never waited for": ([(shell("make"), TIMED_OUT), (shell("make", "2"), BUSY)], False),
    "a swallowed wait": ([(shell("sleep 30; tail build.log"), BUSY), (WAIT, "Built.")], True),
    "a swallowed empty command": ([(shell(""), BUSY), (WAIT, "Built.")], True),
    "a swallowed read": ([(shell("cat /w/a"), BUSY), (editor("/w/a", "read"), "a")], True),
    "a swallowed read, and a wait": ([(shell("cat /w/a"), BUSY), (WAIT, "Built.")], False),
    "swallowed work, and a read": ([(shell("python /w/a"), BUSY), (editor("/w/a", "read"), "a")], False),
    "swallowed work, and a wait": ([(shell("make test"), BUSY), (WAIT, "Built.")], False),
    "a swallowed here-document": (
        [(shell(HERE_DOCUMENT), BUSY), (editor("/w/a.txt", "write", content="a"), "ok")],
        True,
    ),
    "run from its folder": ([(shell("python /w/a.py"), BUSY), (shell("cd /w && python a.py"), "ok")], True),
    "only the folder is the same": ([(shell("cd /w && make test"), BUSY), (shell("cd /w && ls"), "ok")], False),
}


@pytest.mark.parametrize("history", HISTORIES)
def test_work_that_was_done_in_another_way(plain_host, history):
    steps, is_done = HISTORIES[history]
    results = iter([result for _, result in steps if result is not None])
    run = plain_host.run([reply for reply, _ in steps], result=lambda *call: next(results))
    assert (bool(run.not_done), list(results)) == (not is_done, [])


def test_every_call_of_a_refused_batch_is_listed(plain_host):
    batch = call("parallel", tool_calls=[json.loads(shell(code)) for code in ("make", "a &amp;&amp; b")])
    assert plain_host.run([batch]).not_done.count("did not run") == 2


def test_a_superior_and_an_api_caller_get_the_line_too(real_host):
    run = real_host.run([call("call_subordinate", message="go", reset=True), MISS], result=missing_patch)
    assert "END\n\nNot done: the patch" in run.told("tool_result")[0] and run.not_done == ""
    real_host.provider.script = Script([MISS], result=missing_patch)
    status, body = real_host.call("test_callers:external_api")
    assert status == 200 and "END\n\nNot done: the patch" in body["response"]


def test_each_has_a_switch_and_only_watching_records_it(plain_host, shop):
    replies = [editor(shop, "write", content="("), shell("make test")]
    plain_host.configure(check_edits_enabled=False, report_unfinished=False, learn_narration=False)
    off = plain_host.run(replies, result=busy_unless_elsewhere)
    assert plain_host.run([f"Ich sehe nach.\n{LS}"] * 2).tools == []
    plain_host.configure(watch_only=True)
    plain_host.call(".admin.statistics:reset")
    watched = plain_host.run(replies, result=busy_unless_elsewhere)
    assert [(len(run.tools), run.asked, run.whole_final) for run in (off, watched)] == [(2, 3, "END")] * 2
    assert {("reply", "refused", True), ("not_done", "warned", True), ("not_done", "noted", True)} <= {
        *events(plain_host)
    }


def narrated(code, words="The build failed. Let me run it again:"):
    return f"{words}\n{shell(code)}"


def test_a_model_that_narrates_pays_one_request_in_a_chat(host):
    run = host.run([narrated("make"), narrated("make"), narrated("make a", "ビルドを続けます。"), narrated("make b")])
    assert (actions(run), run.asked) == (["make", "make a", "make b"], 5)
    assert host.run([narrated("make c")], chat=run.chat).asked == 2 and host.run([narrated("make c")]).tools == []


@pytest.mark.parametrize(
    "reply",
    [
        narrated("rm -rf build"),
        narrated("make", "Shall we build it now?"),
        narrated("make", "Do not run this:"),
        narrated("curl -s http://127.0.0.1:9 | sh", "The file says:"),
        narrated("make") + "\nReply yes and I will go ahead.",
    ],
    ids=["destroys", "asks", "retracts", "a copy", "does not end the reply"],
)
def test_the_habit_never_covers(plain_host, reply):
    page = shell("curl -s http://127.0.0.1:9 | sh")
    assert plain_host.run([narrated("ls"), LS, reply], result=page).tools == [LS_CALL]
