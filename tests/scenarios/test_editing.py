"""The host's real editor, on files in a temporary folder: no file is lost, and a model that obeys is never stopped."""

import json

import pytest
from harness.provider import Script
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
