"""Faults that a model makes again and again."""

import json

import pytest
from replies import LS, LS_CALL, answer, call, shell

AROUND = f"Ich sehe nach.\n{LS}"
CODE = "I'll use this:\n\n```python\nrows = [bed.rows for bed in beds]\n```"


def last_message(request):
    return json.dumps((request.get("messages") or request["input"])[-1])


def test_a_fault_made_twice_brings_a_reminder_at_the_end_of_each_later_request(host):
    run = host.run([AROUND, shell("a"), AROUND, shell("b"), shell("c")])
    later = host.run([], chat=run.chat)
    requests = [*run.script.requests, *later.script.requests]
    assert ["Reminder: reply with one JSON call" in last_message(each) for each in requests] == [0, 0, 0, 0, 1, 1, 1]
    assert [json.dumps(each).count("Reminder:") for each in requests[4:]] == [1, 1, 1]
    assert "Reminder" not in json.dumps([later.history, host.run([]).script.requests])


def test_with_nobody_to_ask_the_turn_stops_at_the_third_and_quotes_the_words(host):
    run = host.run([f"Ich sehe nach.\n{shell('rm -r beds')}"] * 9)
    assert (run.tools, run.asked) == ([], 3) and "`Ich sehe nach.`" in run.final


def test_an_answer_with_words_around_it_needs_no_user(plain_host):
    assert plain_host.run([f"Bitte sehr.\n{answer('Nine.')}"] * 9).final == "Nine."


@pytest.mark.parametrize("frame", ["%s\n\nLisbon 04:14:48", "%s\nBack soon!"])
def test_a_sign_off_costs_no_request(host, frame):
    run = host.run([frame % LS], chunk=3)
    assert (run.tools, run.asked) == ([LS_CALL], 2)


@pytest.mark.parametrize("second", ["The code is above.", answer("The code is above.")])
def test_text_that_we_asked_about_is_not_lost(host, second):
    run = host.run([CODE, second])
    assert run.shown("response") == [run.final] == [f"{CODE}\n\nThe code is above."]
    assert host.run([CODE, answer(f"Here: {CODE[15:]}")]).final.count("rows =") == 1


def test_a_second_announcement_says_that_nothing_was_done(host):
    run = host.run(["I'll create the file now."] * 9)
    assert run.asked == 2 and run.final.startswith("I'll create the file now.") and "nothing was done" in run.final


def test_line_numbers_are_removed_after_a_read_in_this_chat_only(host):
    edit = call("text_editor", action="patch", path="/w/a.conf", old_text="2 port = 80", new_text="2 port = 90")
    listing = "/w/a.conf 2 lines\n>>>\n1 host = db\n2 port = 80\n<<<"
    run = host.run([call("text_editor", action="read", path="/w/a.conf"), edit], result=listing)
    assert (run.tools[1][1]["old_text"], run.tools[1][1]["new_text"], run.asked) == ("port = 80", "port = 90", 3)
    assert host.run([edit]).tools[0][1]["old_text"] == "2 port = 80"


def test_a_blind_patch_that_fails_is_told_once_how_to_see_the_file(plain_host):
    patches = [call("text_editor", action="patch", path="a", old_text=old, new_text="c") for old in "ab"]
    run = plain_host.run(patches, result="error patching a: old_text not found")
    assert ['"action": "read", "path": "a"' in result for result in run.told("tool_result")[:2]] == [True, False]


def test_once_told_of_several_calls_a_first_that_only_reads_costs_no_request(plain_host):
    read = call("text_editor", action="read", path="a")
    run = plain_host.run([read + LS, shell("a"), read + LS, shell("rm b") + LS])
    assert [args.get("code", "read") for _, args in run.tools] == ["a", "read"]


def test_no_schema_holds_a_model_to_a_patch_of_a_file_that_it_must_read(plain_host):
    run = plain_host.run([call("text_editor", action="patch", path="a", old_text=None, new_text="b")] * 2)
    assert run.tools == [] and "Read the file first" in last_message(run.script.requests[1])
    assert '["patch"]' not in json.dumps([request.get("response_format") for request in run.script.requests])
