"""A file that fits into no reply reaches the editor whole, or not at all."""

import json

import pytest
from harness.provider import Reply
from replies import answer, call, shell, write

LINES = [f'Seat {n} is "free" in C:\\hall é\n' for n in range(60)]
LONG = write("".join(LINES))
TOLD = [LONG[:500], "Sorry.", "Sorry."]
"""A cut, and two continuations that fail."""
MORE = "@@MORE@@"
LEFT = "*[The model began to send `a.txt` in parts and did not finish. Those parts were not written.]*"


def patch(text, old=MORE, path="a.txt"):
    return call("text_editor", action="patch", path=path, old_text=old, new_text=text)


def written(run):
    return [(args["action"], args["path"], args["content"]) for _, args in run.tools]


def test_a_model_that_always_starts_again_is_stopped_early(host):
    run = host.run(lambda number, body: Reply(LONG[:500], finish="length"))
    assert (run.tools, run.asked) == ([], 5) and "3 replies in a row were cut off" in run.final


def test_the_parts_reach_the_editor_as_one_write(host):
    parts = ["".join(LINES[start : start + 5]) for start in range(0, 60, 5)]
    replies = [write(parts[0] + MORE), *(patch(part + MORE) for part in parts[1:-1]), patch(parts[-1])]
    run = host.run([*TOLD, *replies, answer("Done")])
    assert "in parts of at most 100 characters" in json.dumps(run.script.requests[3])
    assert (written(run), run.final) == ([("write", "a.txt", "".join(LINES))], "Done")
    assert run.asked == 16 and "Nothing new" not in json.dumps(run.log)


def test_so_do_the_parts_of_a_patch(plain_host):
    run = plain_host.run([*TOLD, patch(f"one\n{MORE}", old="zero"), patch("two\n")])
    assert [(args["old_text"], args["new_text"]) for _, args in run.tools] == [("zero", "one\ntwo\n")]


@pytest.mark.parametrize("misfit", [patch("two", old=f"eight\n{MORE}"), patch(f"two\n{MORE}", old="one")])
def test_a_part_must_replace_the_mark_and_may_quote_what_stands_before_it(plain_host, misfit):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), misfit, patch("one\ntwo", old=f"one\n{MORE}\n")])
    assert written(run) == [("write", "a.txt", "one\ntwo")] and "Not kept" in run.told("tool_result")[1]


@pytest.mark.parametrize("later", [f"two\n{MORE}", "two\n"])
def test_a_later_part_sent_as_a_write_does_not_replace_the_first(plain_host, later):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), write(later), patch("two")])
    assert written(run) == [("write", "a.txt", "one\ntwo")] and "replaces all the parts" in run.told("tool_result")[1]


@pytest.mark.parametrize("misfit", [patch(f"two\n{MORE}", old="one"), write(f"two\n{MORE}")])
def test_a_part_that_was_turned_down_cannot_be_skipped(plain_host, misfit):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), misfit, patch("three"), patch(f"two\n{MORE}"), patch("three")])
    assert written(run) == [("write", "a.txt", "one\ntwo\nthree")] and "begins: two" in run.told("tool_result")[2]


def test_a_model_that_insists_may_begin_anew(plain_host):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), write("new\n"), write("new\n"), answer("Done")])
    assert (written(run), run.final) == ([("write", "a.txt", "new\n")], "Done")


def test_a_patch_of_the_file_itself_runs_meanwhile(plain_host):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), patch("b", old="a")])
    assert [(args["old_text"], args["new_text"]) for _, args in run.tools] == [("a", "b")]


def test_parts_outlast_a_message_from_the_user(plain_host):
    first = plain_host.run([*TOLD, write(f"one\n{MORE}"), "Shall I go on?", "Shall I go on?"])
    assert written(plain_host.run([patch("two")], chat=first.chat)) == [("write", "a.txt", "one\ntwo")]


@pytest.mark.parametrize("done", ["Done", answer("Done"), call("response", message="Done")])
def test_a_model_that_stops_after_one_part_writes_nothing_and_its_answer_says_so(host, done):
    run = host.run([*TOLD, write(LINES[0] + MORE), done, done])
    assert run.tools == [] and run.asked == 6
    assert [text for text in run.shown("response") if text] == [run.final] == [f"{LEFT}\n\nDone"]


@pytest.mark.parametrize("rest", [patch(""), write("one\n")])
def test_once_reminded_it_may_finish(plain_host, rest):
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), answer("Done"), rest, answer("Done")])
    assert (written(run), run.final) == ([("write", "a.txt", "one\n")], "Done")


@pytest.mark.parametrize("begun", [[write(LINES[0] + LINES[1])], [write(LINES[0] + MORE), patch(LINES[1])]])
def test_a_part_that_lacks_its_mark_is_asked_about_once(plain_host, begun):
    assert plain_host.run([*TOLD, *begun, write(LINES[0])]).tools == []
    assert written(plain_host.run([*TOLD, *begun, begun[-1]])) == [("write", "a.txt", LINES[0] + LINES[1])]


@pytest.mark.parametrize("content", ["All seats are free\n", "".join(LINES)])
def test_another_file_or_the_whole_one_is_written_at_once(plain_host, content):
    assert written(plain_host.run([*TOLD, write(content)])) == [("write", "a.txt", content)]


@pytest.mark.parametrize(
    "part",
    [shell(f"cat > a.txt <<E\none\n{MORE}\nE"), call("parallel", tool_calls=[json.loads(write(f"one\n{MORE}"))])],
)
def test_no_other_tool_gets_a_part(real_host, part):
    run = real_host.run([*TOLD, part])
    assert run.tools == [] and "Send the part alone" in run.told("tool_result")[0]


def test_a_model_that_sends_the_same_part_for_ever_is_stopped(plain_host):
    same = [patch(f"the next lines\n{MORE}").replace("One step.", f"Part {n}.") for n in range(40)]
    run = plain_host.run([*TOLD, write(f"one\n{MORE}"), *same])
    assert run.tools == [] and run.asked < 20 and "Misformat Guard stopped" in run.final


@pytest.mark.parametrize("begun", [[patch(LINES[0], old="zero")], [patch(LINES[0] + MORE, old="zero"), patch("")]])
def test_a_patch_that_ends_sooner_than_the_cut_one_is_asked_about_once(plain_host, begun):
    told = [patch("".join(LINES), old="zero")[:500], *TOLD[1:]]
    assert plain_host.run([*told, *begun]).tools == []
    assert [args["new_text"] for _, args in plain_host.run([*told, *begun, begun[-1]]).tools] == [LINES[0]]


def test_the_mark_means_nothing_to_a_model_that_was_not_told_of_it(plain_host):
    assert written(plain_host.run([write(MORE)])) == [("write", "a.txt", MORE)]


def test_a_reworded_prompt_still_gets_an_example_call(real_host):
    prompt = real_host.write("usr/prompts/fw.misformat_guard.next_part.md", "Go on like this: {{call}}")
    try:
        run = real_host.run([*TOLD, write(f"one\n{MORE}")])
    finally:
        prompt.unlink()
    assert run.told("tool_result")[0].startswith('Go on like this: {"tool_name": "text_editor"')
