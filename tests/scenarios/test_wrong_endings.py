"""Turns that must not be stopped, must not go on, or must not pass for a success. Played on the bare host too."""

import json

import pytest
from harness.host import Host
from harness.provider import END, Reply, Script
from replies import CUT, LS, REFUSED, call, shell

TOO_LONG = Reply(status=400, error="request (9000 tokens) exceeds the available context size (4096 tokens)")
FENCED_TWO = f"```json\n{LS}\n{shell('pwd')}\n```"
ADD_AN_IMAGE = """
from agent import AgentContext

def to(chat):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    AgentContext.get(chat).agent0.hist_add_message(False, {"raw_content": [image], "preview": "an image"})
"""


def test_a_context_that_overflows_is_left_to_the_hosts_own_recovery(real_pair):
    for host in real_pair:
        host.set_presets({"vision": True})
        host.write("add_an_image.py", ADD_AN_IMAGE)
        chat = host.do("new_chat")
        host.call("add_an_image:to", chat)
        run = host.run(lambda number, body: TOO_LONG if "base64,AAAA" in json.dumps(body) else END, chat=chat)
        host.restore_presets()
        assert (run.final, run.error) == ("END", "") and "Cleared embedded media" in json.dumps(run.log)


def test_when_that_fails_the_cause_is_named_and_the_next_message_gets_its_chance(real_pair):
    bare, guarded = (host.run(lambda number, body: TOO_LONG) for host in real_pair)
    assert bare.error.startswith("HandledException") and (guarded.error, guarded.shown("error")) == ("", [])
    assert "`ctx_length`" in guarded.final and real_pair[1].run([TOO_LONG], chat=guarded.chat).final == "END"


def patch(old, thought="One step."):
    return call("text_editor", thought, action="patch", path="a.txt", old_text=old, new_text="b")


def editors_result(name, args):
    return "a.txt 1 lines\n>>>\n1 rye\n<<<" if args["action"] == "read" else "error patching a.txt: old_text not found"


def test_reads_between_missed_patches_do_not_hide_them(plain_host):
    read = call("text_editor", action="read", path="a.txt")
    run = plain_host.run([each for n in range(30) for each in (read, patch(f"guess {n}"))], result=editors_result)
    assert len(run.tools) == 40 and "20 edits in a row failed" in run.final
    assert any("10 edits in a row failed" in warning for warning in run.shown("warning"))


def test_the_same_failing_patch_runs_as_often_as_the_notice_says(real_pair):
    bare, guarded = (host.run([patch("a", str(n)) for n in range(6)], result=editors_result) for host in real_pair)
    assert (len(bare.tools), len(guarded.tools)) == (6, 4) and "failed 4 times" in guarded.final


def test_a_command_that_finds_a_job_still_going_may_look_again(real_pair):
    replies = [shell("./job 42", f"Look {n}.") for n in range(9)]
    runs = [host.run(replies, result='{"state": "running"}') for host in real_pair]
    assert [(len(run.tools), run.final) for run in runs] == [(9, "END")] * 2
    assert len(real_pair[1].run(replies, result="Running 3 checks\nAll good").tools) == 7


def by_api(host, replies, chat=""):
    host.provider.script = Script(replies)
    return host.call("test_callers:external_api", chat)


def test_an_announcement_with_no_call_fails_a_programs_run(real_pair):
    replies = ["I'll create the file now."] * 2
    (bare, _), (status, body) = (by_api(host, replies) for host in real_pair)
    assert (bare, status) == (200, 500) and "made no call: I'll create the file now." in body["error"]
    real_pair[1].provider.script = Script(replies)
    assert real_pair[1].call("test_callers:scheduler", False)["state"] == "error"


def test_a_short_answer_in_an_unknown_language_does_not(real_host):
    status, body = by_api(real_host, ["Tiedosto on nyt valmis ja tallennettu."] * 2)
    assert status == 200 and body["response"].startswith("Tiedosto on")


def test_who_the_caller_is_is_decided_for_each_message(real_host):
    chat = by_api(real_host, [])[1]["context_id"]
    run = real_host.run([REFUSED] * 9, chat=chat)
    assert run.error == "" and run.final.startswith("Misformat Guard stopped")
    assert by_api(real_host, [REFUSED] * 9, chat)[0] == 500


NAMES_THE_LIMIT = Reply(status=400, error="'max_tokens' is too large: 9000. This model's context length is 8192")
# The preset's parameters, what the model always sends, and words that the stop must and must not have.
DIAGNOSES = {
    "a harmless stop": ({"stop": ["<|im_end|>"]}, Reply(reasoning="Hm."), "it was empty", "stop sequence"),
    "the error names the limit": ({"max_tokens": 9000}, NAMES_THE_LIMIT, "`max_tokens` is 9000", "ctx_length"),
    "hidden reasoning": ({"max_tokens": 2000}, Reply(CUT[:34], finish="length"), "reasoning uses up", "characters"),
    "short reasoning": ({"max_tokens": 9}, Reply(reasoning="Well then", finish="length"), "reasoning uses", "charac"),
}


@pytest.mark.parametrize("fault", DIAGNOSES)
def test_a_stop_names_the_real_cause(real_host, fault):
    kwargs, reply, right, wrong = DIAGNOSES[fault]
    real_host.set_presets({"kwargs": {"a0_api_mode": "chat", **kwargs}})
    final = real_host.run(lambda number, body: reply).final
    real_host.call(".admin.statistics:reset")
    assert right in final and wrong not in final


@pytest.mark.parametrize(("other", "requests"), [("", 9), (call("text_editor", action="write"), 8)])
def test_a_hand_over_adds_no_tries(real_host, other, requests):
    real_host.set_presets(Large={"provider": "other", "name": "large"})
    real_host.configure(hand_over={"preset": "Large"})
    run = real_host.run(lambda number, body: other if body["model"] == "large" else REFUSED)
    assert run.asked == requests and "after 8 unusable replies" in run.final


def test_a_preset_that_takes_over_from_a_stop_has_tries_of_its_own_and_the_notice_counts_them_all(real_host):
    real_host.set_presets(Large={"provider": "other", "name": "large"})
    real_host.configure(hand_over={"preset": "Large"}, give_up_after=2)
    run = real_host.run(lambda number, body: REFUSED)
    assert run.asked == 4 and "after 4 unusable replies" in run.final


def test_a_server_that_keeps_failing_after_a_refusal_ends_the_turn_as_it_does_without_us(real_pair):
    bare, guarded = (host.run(lambda n, body: Reply(status=401) if n else FENCED_TWO) for host in real_pair)
    assert guarded.error[:16] == bare.error[:16] == "HandledException"
    assert len([request for request in guarded.script.requests if "response_format" not in request]) == bare.asked


def test_our_retries_do_not_give_a_failing_server_more_tries(real_pair):
    real_pair[1].configure(constrain_output="never")
    bare, guarded = (host.run([Reply(status=401), FENCED_TWO] * 9) for host in real_pair)
    assert (guarded.asked, guarded.error[:16]) == (bare.asked, "HandledException")


BREAK_THE_COUNT = """
from usr.plugins.misformat_guard.helpers.guards.loops import give_up

def install():
    give_up._count = None
"""


def test_retries_end_although_our_count_of_them_raises_and_the_host_has_no_breaker(tmp_path):
    host = Host(tmp_path, real=False)
    try:
        next(host.root.glob("extensions/**/_90_stop*")).unlink()
        host.write("break_the_count.py", BREAK_THE_COUNT)
        host.call("break_the_count:install")
        run = host.run(lambda number, body: REFUSED)
    finally:
        host.close()
    assert run.asked == 22 and "22 requests in a row" in run.error


@pytest.mark.parametrize(("message", "is_kept"), [("Put the sum between <final_answer> tags.", True), ("Add.", False)])
def test_a_wrapper_stays_around_an_answer_if_the_user_asked_for_it(plain_host, message, is_kept):
    wrapped = "<final_answer>9</final_answer>"
    run = plain_host.run([call("response", text=wrapped)], message=message)
    assert run.final == (wrapped if is_kept else "9")
