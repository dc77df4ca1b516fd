"""Edits against their files, answers against what ran, and narration. Played on the bare host too."""

import json

import pytest
from replies import BUSY, LINES, LS, LS_CALL, call, editor, listing, shell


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


def test_a_model_that_narrates_is_asked_once_about_each_program(host):
    again = [narrated("make test -j2", "ビルドを続けます。"), narrated("cat a.txt | wc -l")]
    run = host.run([narrated("make test"), narrated("make test"), *again])
    assert (actions(run), run.asked) == (["make test", "make test -j2", "cat a.txt | wc -l"], 5)
    assert host.run([narrated("make test")], chat=run.chat).asked == 2
    assert host.run([narrated("make test")]).tools == []


@pytest.mark.parametrize(
    "reply",
    [
        *map(shell, ["git push --force", "terraform destroy", "make deploy", "make test && ./ship", "ls $(./ship)"]),
        call("code_execution_tool", runtime="python", code="ship()"),
        call("scheduler", action="run_task", uuid="a"),
        editor("/w/a.txt", "write", content="a"),
    ],
)
def test_the_habit_does_not_vouch_for_what_has_not_run(plain_host, reply):
    habit = [narrated("make test"), shell("make test"), shell("git status")]
    assert actions(plain_host.run([*habit, f"You could run:\n{reply}"])) == ["make test", "git status"]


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
