"""The host's real editor, on files in a temporary folder: no file is lost, and a model that obeys is never stopped."""

import json
import os

import pytest
from harness.host import SECRET
from harness.provider import END, Script
from replies import LINES, answer, call, editor, shell

SIXTY = "".join(LINES[:60])


def told(run, number=1):
    return run.script.requests[number]["messages"][-1]["content"]


def test_one_question_names_every_fault(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_text(SIXTY)
    run = working_host.run([editor(file, "write", content="1 rye\n2 oat\n3 spelt\n")])
    assert "begin with numbers" in told(run)
    assert "would delete 60 of them" in told(run)
    assert file.read_text() == SIXTY


def test_a_fault_that_was_not_named_is_asked_about_next(working_host, shop):
    sound, broken = (editor(shop, "write", content=text) for text in ("a = 1\n", "a = (\n"))
    assert "The parser says" in told(working_host.run([sound, broken]), 2)
    assert shop.read_text() == "".join(LINES)


@pytest.mark.parametrize("form", ["write", "patch", "terminal"])
def test_an_include_brings_in_its_file(working_pair, tmp_path, form):
    (source := tmp_path / "draft.txt").write_text("the draft")
    texts, include = [], f"§§include({source})"
    for host in working_pair:
        (file := tmp_path / "a.txt").write_text("old")
        reply = {
            "write": editor(file, "write", content=include),
            "patch": editor(file, "patch", old_text="old", new_text=include),
            "terminal": shell(f"printf %s '{include}' > {file}"),
        }[form]
        host.do("remove", chat=host.run([editor(file, "read"), reply]).chat)
        texts.append(file.read_text())
    assert texts == [include, "the draft"]


def test_what_an_include_brings_in_is_checked(working_host, shop, tmp_path):
    (source := tmp_path / "draft.txt").write_text("a = (\n")
    run = working_host.run([editor(shop, "write", content=f"§§include({source})")])
    assert "The parser says" in told(run)
    assert shop.read_text() == "".join(LINES)


@pytest.mark.parametrize(
    "held", [b"a line\n" * 400_000, SIXTY.encode("utf-16"), b"\x89PNG\0\0"], ids=["large", "UTF-16", "binary"]
)
def test_a_file_that_cannot_be_read_is_overwritten_only_after_a_question(working_host, tmp_path, held):
    (file := tmp_path / "data").write_bytes(held)
    write = editor(file, "write", content="new")
    assert f"{len(held):,} bytes" in told(working_host.run([write]))
    assert file.read_bytes() == held
    working_host.run([write, write])
    assert file.read_text() == "new"


def test_half_a_character_never_empties_the_file(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_text("old")
    half, whole = (editor(file, "write", content=text) for text in ("new \ud83c", "new 🍞"))
    working_host.run([editor(file, "read"), half, half])
    assert file.read_text() == "old"
    working_host.run([editor(file, "read"), half, whole])
    assert file.read_text() == "new 🍞"


def test_the_edit_check_has_a_switch_of_its_own(working_host, shop):
    working_host.configure(check_calls_enabled=False)
    working_host.run([editor(shop, "write", content="a = 1\n")])
    assert shop.read_text() == "".join(LINES)


def rewrites(file):
    def reply(number, body):
        is_written = file.read_text() != SIXTY
        return answer("Done.") if is_written else editor(file, "write", content=f"Report, in wording {number}.\n")

    return reply


def test_a_model_that_words_its_report_anew_each_time_is_asked_once(working_host, tmp_path):
    (file := tmp_path / "report.md").write_text(SIXTY)
    run = working_host.run(rewrites(file))
    assert (run.whole_final, run.asked) == ("Done.", 3)
    file.write_text(SIXTY)
    working_host.provider.script = Script(rewrites(file))
    assert working_host.call("test_callers:scheduler", False)["result"] == "Done."


def test_a_model_that_reads_a_file_with_long_lines_as_told_is_not_stopped(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_text("".join(" ".join(f"w{n}x{m}" for m in range(900)) + "\n" for n in range(5)))
    write = [editor(file, "write", content=f"short {n}\n") for n in range(2)]
    run = working_host.run([write[0], editor(file, "read", line_to=5), write[1]])
    assert (run.whole_final, file.read_text()) == ("END", "short 1\n")


def test_a_refused_write_and_a_look_at_the_statistics_in_turn_come_to_an_end(plain_host):
    replies = [call("text_editor", action="write", path="a.txt"), call("misformat_diagnose", action="stats")]
    run = plain_host.run(lambda number, body: replies[number % 2] if number < 60 else answer("For ever."))
    assert "stopped this turn" in run.final


def test_a_parsers_message_reaches_the_model_but_not_our_records(real_host, tmp_path):
    (file := tmp_path / "a.py").write_text(
        "def f():\n    unlisted_name = 1\n    def g():\n        nonlocal unlisted_name\n"
    )
    real_host.call(".admin.statistics:reset")
    run = real_host.run([editor(file, "patch", edits=[{"from": 2, "to": 2, "content": "    pass"}])])
    assert "unlisted_name" in told(run)
    events = real_host.call(".admin.statistics:stats")["events"]
    stored = [events, *(real_host.call(".admin.statistics:case_file", str(each["id"])) for each in events)]
    assert "breaks_syntax" in json.dumps(stored)
    assert "unlisted_name" not in json.dumps(stored)


PATCHES = {
    "replace": {"old_text": "two", "new_text": "2\n2b"},
    "context": {"patch_text": "@@ one\n-two\n+2\n+2b\n"},
    "lines": {"edits": [{"from": 2, "to": 2, "content": "2\n2b"}]},
}


def patched(host, file, **patch):
    return host.run([editor(file, "read"), editor(file, "patch", **patch)])


@pytest.mark.parametrize("kind", PATCHES)
def test_a_patch_keeps_the_mode_the_owner_the_line_ends_and_the_link(working_pair, tmp_path, kind):
    found, owner = [], 1234 if os.geteuid() == 0 else os.geteuid()
    for number, host in enumerate(working_pair):
        (file := tmp_path / f"{number}.txt").write_bytes(b"one\r\ntwo\r\nthree\r\n")
        os.chown(file, owner, -1)
        file.chmod(0o755)
        for path in (file, link := tmp_path / f"link{number}"):
            file.write_bytes(b"one\r\ntwo\r\nthree\r\n")
            if path == link:
                link.symlink_to(file.name)
            patched(host, path, **PATCHES[kind])
        found.append((link.is_symlink(), file.stat().st_mode & 0o777, link.read_bytes()))
    assert found == [(False, 0o600, b"one\n2\n2b\nthree\n"), (True, 0o755, b"one\r\n2\r\n2b\r\nthree\r\n")]
    assert file.stat().st_uid == owner
    assert len(list(tmp_path.iterdir())) == 4


def test_line_edits_may_follow_each_other_without_a_read(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    edits = [editor(file, "patch", edits=[{"from": n, "to": n, "content": str(n)}]) for n in (1, 2)]
    working_host.run([editor(file, "read"), *edits])
    assert file.read_bytes() == b"1\r\n2\r\n"


@pytest.mark.parametrize(
    ("edits", "wanted"),
    [
        ([{"from": 3, "content": "3"}], "one\ntwo\n3\n"),
        ([{"from": 2, "to": 2, "content": "2"}, {"from": 3, "content": "3"}], "one\n2\n3\n"),
        ([{"from": 2, "to": 9, "content": "2"}], "one\n2\n"),
    ],
)
def test_lines_at_the_end_are_neither_joined_nor_doubled(working_host, tmp_path, edits, wanted):
    (file := tmp_path / "a.txt").write_text("one\ntwo")
    patch = editor(file, "patch", edits=edits)
    working_host.run(
        lambda n, body: editor(file, "read") if n == 0 else patch if "two" in file.read_text()[-3:] else END
    )
    assert file.read_text() == wanted


def test_a_line_edit_of_an_unread_file_is_reported_with_the_editors_reason(working_host, shop):
    run = working_host.run([editor(shop, "patch", edits=[{"from": 2, "content": "a = 1"}])])
    assert "`shop.py` failed (read file before patching" in run.not_done


def test_a_worker_keeps_the_file_too(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    working_host.run([call("parallel", tool_calls=[json.loads(editor(file, "patch", old_text="two", new_text="2"))])])
    assert file.read_bytes() == b"one\r\n2\r\n"


def test_only_watching_leaves_the_file_to_the_host(working_host, tmp_path):
    working_host.configure(watch_only=True)
    (file := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    patched(working_host, file, old_text="two", new_text="2")
    assert file.read_bytes() == b"one\n2\n"


def test_a_file_in_another_encoding_is_changed_in_the_terminal(working_host, tmp_path):
    (file := tmp_path / "a.txt").symlink_to("target.txt")
    file.write_bytes("café old\n".encode("latin-1"))
    patch = editor(file, "patch", old_text="old", new_text="new")
    run = working_host.run([patch, patch])
    assert file.read_bytes() == "café old\n".encode("latin-1")
    assert "its file is not UTF-8" in run.not_done
    advised = run.told("tool_result")[0].rpartition(": ")[2].replace("FILE", str(file))
    run = working_host.run([patch, shell(advised)])
    working_host.do("remove", chat=run.chat)
    assert (file.read_bytes(), run.not_done) == ("café new\n".encode("latin-1"), "")
    assert file.is_symlink()


def test_a_miss_shows_the_nearest_lines_and_changes_nothing(working_host, shop):
    run = working_host.run([editor(shop, "patch", old_text='seat_200  =  "row 1400"', new_text="a = 1")])
    [result] = run.told("tool_result")
    assert LINES[200] in result
    assert "only in white space" in result
    assert shop.read_text() == "".join(LINES)


def test_the_nearest_lines_hold_no_secret(working_host, tmp_path):
    (file := tmp_path / "a.conf").write_text(f"user = shop\ntoken = {SECRET}\n")
    run = working_host.run([editor(file, "patch", old_text="user = shops\ntoken = x", new_text="a")])
    assert "hunter" not in json.dumps([run.script.requests, run.log])


def test_a_relative_path_is_asked_about_once_if_the_terminal_is_elsewhere(working_host, tmp_path):
    write, own = editor("beds.txt", "write", content="rye"), working_host.root / "beds.txt"
    run = working_host.run([shell(f"cd {tmp_path}"), write])
    assert f"`{own}`, and not `{tmp_path}/beds.txt`" in told(run, 2)
    assert not own.exists()
    assert working_host.run([write, write, write.replace("rye", "oat")], chat=run.chat).asked == 4
    working_host.do("remove", chat=run.chat)
    assert own.read_text() == "oat"


def here_document(path, text="a = 1\n", before="", **more):
    return call("code_execution_tool", runtime="terminal", code=f"{before}cat > {path} <<'E'\n{text}E", **more)


def test_a_here_document_is_checked_against_the_file_in_the_terminals_folder(working_pair, shop):
    texts = []
    for host in working_pair:
        shop.write_text(SIXTY)
        run = host.run([shell(f"cd {shop.parent}"), here_document("shop.py")])
        host.do("remove", chat=run.chat)
        texts.append(shop.read_text())
    assert texts == ["a = 1\n", SIXTY]
    assert f'"path": "{shop}"' in told(run, 2)


@pytest.mark.parametrize("why", ["first", "reset", "exit", "batch"])
def test_a_new_shell_starts_in_the_work_folder(working_pair, tmp_path, why):
    away, write = shell(f"cd {tmp_path}"), here_document("beds.py", reset=why == "reset")
    steps = {
        "first": [write],
        "reset": [away, write],
        "exit": [away, shell("exit"), write],
        "batch": [away, call("parallel", tool_calls=[json.loads(write)])],
    }[why]
    texts = []
    for host in working_pair:
        file = host.write("usr/workdir/beds.py", SIXTY)
        host.do("remove", chat=host.run(steps).chat)
        texts.append(file.read_text())
    assert texts == ["a = 1\n", SIXTY]


def test_a_new_shell_of_a_project_starts_in_its_folder(working_host):
    working_host.call("helpers.projects:create_project", "beds", {"title": "Beds"})
    file = working_host.write("usr/projects/beds/beds.py", SIXTY)
    run = working_host.run([here_document("beds.py")], project="beds")
    assert "would delete 60 of them" in told(run)
    working_host.do("remove", chat=working_host.run([here_document("beds.py")] * 2, project="beds").chat)
    assert file.read_text() == "a = 1\n"


def test_a_here_document_for_another_file_of_that_name_is_not_asked_about(working_host, shop):
    (other := shop.with_name("other")).mkdir()
    for steps in (
        [here_document("shop.py", before="cd other && ")],
        [here_document("shop.py", before="d=other; cd $d; ")],
        [shell("bash"), shell("cd other"), here_document("shop.py")],
    ):
        (other / "shop.py").unlink(missing_ok=True)
        working_host.do("remove", chat=working_host.run([shell(f"cd {shop.parent}"), *steps]).chat)
        assert (other / "shop.py").read_text() == "a = 1\n"


def test_the_models_own_here_document_is_replaced_unasked(working_host, tmp_path):
    writes = [here_document("draft.py", SIXTY), here_document("draft.py")]
    working_host.do("remove", chat=working_host.run([shell(f"cd {tmp_path}"), *writes]).chat)
    assert (tmp_path / "draft.py").read_text() == "a = 1\n"


@pytest.mark.parametrize(
    ("name", "content", "is_asked"),
    [("shops.py", SIXTY, True), ("shops.py", "a = 1\n", False), ("shop2.py", SIXTY, False), ("bar.py", SIXTY, False)],
    ids=["a slip", "only the name", "a series", "a copy"],
)
def test_a_new_file_beside_the_one_that_was_read(working_host, shop, name, content, is_asked):
    working_host.run([editor(shop, "read"), editor(shop.with_name(name), "write", content=content)])
    assert shop.with_name(name).exists() != is_asked


def test_the_models_own_draft_is_replaced_unasked_but_not_a_file_that_it_rewrote(working_host, shop, tmp_path):
    draft = tmp_path / "draft.py"
    for file in (draft, shop):
        writes = [editor(file, "write", content=text) for text in ("".join(LINES[1:]), "a = 1\n")]
        working_host.run([editor(shop, "read", line_to=340), *writes])
    assert draft.read_text() == "a = 1\n"
    assert shop.read_text() == "".join(LINES[1:])


FULL_DISK = """
def install():
    from usr.plugins.misformat_guard.helpers.host import patched_file

    def fail(**options):
        raise OSError("No space left on device")

    patched_file.tempfile = type("Full", (), {"TemporaryDirectory": staticmethod(fail)})
"""


def test_a_failure_of_ours_leaves_the_text_as_the_host_wrote_it(working_host, tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    working_host.write("full_disk.py", FULL_DISK)
    working_host.call("full_disk:install")
    run = patched(working_host, file, old_text="two", new_text="2")
    [error, *_] = working_host.call(".store.health:snapshot")["errors"]
    working_host.reload()
    assert (run.final, file.read_bytes(), error["place"]) == ("END", b"one\n2\n", "editing.restore_file")


def test_files_may_be_written_again_after_a_reset_but_not_in_a_circle(working_host, tmp_path):
    writes = [editor(tmp_path / f"{n}.txt", "write", content=f"bed {n}") for n in range(7)]
    lap = [*writes, shell(f"rm {tmp_path}/?.txt")]
    twice, for_ever = working_host.run(lap * 2), working_host.run(lap * 5)
    for run in (twice, for_ever):
        working_host.do("remove", chat=run.chat)
    assert (twice.final, twice.told("system_warning")) == ("END", [])
    assert "had all been made before" in for_ever.final


def test_of_several_hunks_the_one_that_missed_is_looked_for(working_host, shop):
    hunks = "".join(f"@@\n-{LINES[n]}+a = {n}\n" for n in (10, 50, 90)) + '@@\n-seat_200  =  "row 1400"\n+a = 1\n'
    [result] = working_host.run([editor(shop, "patch", patch_text=hunks)]).told("tool_result")
    assert LINES[200] in result
    assert LINES[50] not in result


def test_a_patch_keeps_extended_attributes(working_pair, tmp_path):
    found = []
    for host in working_pair:
        (file := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
        try:
            os.setxattr(file, "user.origin", b"shop")
        except OSError:
            pytest.skip("this file system has no extended attributes")
        patched(host, file, old_text="two", new_text="2")
        found.append("user.origin" in os.listxattr(file))
    assert found == [False, True]
