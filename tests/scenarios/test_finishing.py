"""Getting the task done: continuations, follow-ups, and the request after a refusal."""

import json

import pytest
from harness.host import until
from harness.provider import END, Reply
from replies import CUT, LOOPING_FILE, LS, LS_CALL, answer, call, shell, write

FILE = "".join(f'row_{n} = "seed {n * n}"\n' for n in range(120))
MISSING = call("text_editor", action="write", path="a.txt")


def texts(request):
    """The request's messages after the system prompt, as role and text."""

    def text(content):
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    messages = request.get("messages") or request["input"]
    return [(each["role"], text(each["content"])) for each in messages if each.get("role") in ("user", "assistant")]


def said(request):
    return "\n".join(text for _, text in texts(request))


def limited(whole, limit, sent):
    """An honest model with an output limit. It is done once it has written the whole."""

    def reply(number, body):
        (_, before), (role, last) = [("", ""), *texts(body)][-2:]
        if role == "assistant":
            start = len(last)
        elif "Go on with it" in last:
            start = len(before) - len(last.partition("else:\n\n")[2])
        else:
            start = 0
            if sent and whole.endswith(sent[-1]):
                return END
        sent.append(whole[start : start + limit])
        return Reply(sent[-1], finish="length" if start + limit < len(whole) else "stop")

    return reply


def test_a_file_longer_than_the_limit_is_written_once_and_cheaply(host):
    whole, sent = write(FILE), []
    run = host.run(limited(whole, len(whole) // 4 + 60, sent), chunk=50)
    assert run.tools == [("text_editor", json.loads(whole)["tool_args"])] and len(sent) == 4
    assert sum(map(len, sent)) <= 1.2 * len(whole)
    assert (len(run.replies), run.shown("warning")) == (2, [])
    assert run.shown("info") == ["The reply was cut off, and was completed with part 4."]
    assert (
        "Go on with it" not in said(run.script.requests[-1]) and "continued" in run.steps[0]["kvps"]["misformat_guard"]
    )


def test_by_prefill_where_the_model_takes_it(own_host):
    host, whole, sent = own_host(model="claude-sonnet-4-5"), write(FILE), []
    run = host.run(limited(whole, 1500, sent))
    assert run.tools[0][1]["content"] == FILE and texts(run.script.requests[1])[-1][0] == "assistant"
    run = host.run([whole[:900], "Something else.", whole[800:]])
    assert run.tools[0][1]["content"] == FILE and "Go on with it" in said(run.script.requests[2])


@pytest.mark.parametrize(
    "piece", ['/build/cache"}}', "Sure, I will go on.", Reply(status=400)], ids=["no overlap", "remark", "error"]
)
def test_a_failed_continuation_is_one_refusal(plain_host, piece):
    plain_host.configure(give_up_after=1)
    run = plain_host.run([CUT, piece])
    assert (run.tools, run.asked) == ([], 2) and "after 1 unusable" in run.final


def test_a_fresh_whole_reply_is_taken(host):
    run = host.run([CUT, LS])
    assert (run.tools, run.shown("warning")) == ([LS_CALL], [])


@pytest.mark.parametrize(("most", "requests"), [(0, 1), (1, 1), (3, 3)])
def test_the_most_pieces(plain_host, most, requests):
    plain_host.configure(continue_cut_off=most, give_up_after=1)
    run = plain_host.run(limited(write(FILE), 500, []))
    assert (run.tools, run.asked) == ([], requests)


def test_a_continuation_that_runs_away_is_cut(plain_host):
    start = write("Notes\n")[:-3]
    run = plain_host.run([start, start + json.dumps(LOOPING_FILE * 30)[1:-1]], chunk=400)
    assert run.tools == [] and "repeating itself" in run.shown("warning")[0]


def test_the_user_sees_the_continuation_and_can_interrupt_it(real_host):
    whole = answer(FILE)
    chat = real_host.begin([whole[:600], Reply(whole[500:], pace=0.2)], chunk=60)
    until(
        lambda: any(
            "row_30 " in item["content"] for item in real_host.do("log", chat=chat) if item["type"] == "response"
        )
    )
    real_host.do("send", chat=chat, message="stop that")
    run = real_host.finish(chat)
    assert run.shown("response") == ["END"] and "stop that" in said(run.script.requests[-1])


def test_an_answer_that_is_always_cut_is_shown_as_far_as_it_goes(host):
    host.configure(give_up_after=2)
    run = host.run([answer(FILE)[:1500]] * 9)
    assert run.shown("response") == [run.final] and run.final.startswith(FILE[:1200])
    assert "incomplete" in run.final and "cut off" in run.final


@pytest.mark.parametrize(
    "after", [Reply(" And now I wi", finish="length"), Reply("\n" + LOOPING_FILE)], ids=["cut", "loop"]
)
def test_a_whole_call_runs_on_a_later_host_whatever_follows_it(running_hosts, after):
    run = running_hosts("standin-late").run([Reply(LS + after.text, finish=after.finish)], chunk=1)
    assert (run.tools, run.asked) == ([LS_CALL], 2)


def test_plain_text_that_a_later_host_reports_as_cut(running_hosts):
    run = running_hosts("standin-late").run([Reply("It is rye", finish="length")] * 3)
    assert run.asked == 2 and run.final.startswith("It is rye") and "incomplete" in run.final


def test_an_announcement_is_followed_up_once(host):
    run = host.run(["I'll list the files now.", LS])
    assert run.tools == [LS_CALL] and "Do not announce" in said(run.script.requests[1])
    run = host.run(["I'll list the files now.", "Let me check:"])
    assert (run.asked, run.shown("response")) == (2, ["Let me check:"])
    host.configure(nudge_unfinished=False)
    assert host.run(["I'll list the files now."]).asked == 1


@pytest.mark.parametrize("text", ["One moment.", "Ahora creo el archivo.", "Apologies, wrong format."])
def test_plain_text_in_doubt_leads_to_the_call_and_is_never_shown_as_the_answer(host, text):
    run = host.run([text, LS, "Es sind neun Tüten."], chunk=4)
    assert (run.tools, run.asked, run.shown("response")) == ([LS_CALL], 3, ["Es sind neun Tüten."])


def test_a_copy_of_the_end_of_the_request_is_not_the_answer(host):
    def copy(request):
        last = texts(request)[-1][1]
        return last[last.rindex("[EXTRAS]") :]

    run = host.run(lambda number, request: answer("Nine.") if number else copy(request), chunk=4)
    assert run.shown("response") == ["Nine."] and "only repeated" in said(run.script.requests[1])


def test_plain_text_that_breaks_off_is_asked_for_whole(host):
    whole = "The cache was stale. You can safely delete the old logs, but not the new ones."
    run = host.run([Reply(whole[:50], finish="length"), whole], chunk=4)
    assert run.shown("response") == [whole] and "broke off" in said(run.script.requests[1])


def test_a_fresh_retry_is_the_same_request_with_one_note_and_leaves_no_trace(host):
    run = host.run([MISSING, call("search_engine"), LS])
    first, second, third, after = map(texts, run.script.requests)
    assert [role for role, _ in second] == [role for role, _ in third] == [role for role, _ in first]
    assert "`content`" in second[-1][1] and "`query`" in third[-1][1] and "`content`" not in third[-1][1]
    assert "Nothing ran" not in str(after) and (run.told("system_warning"), len(run.replies)) == ([], 2)


@pytest.mark.parametrize(("style", "drafts"), [("fresh", [0, 0, 0, 1, 1, 1, 0]), ("warn", [1] * 7)])
def test_dead_drafts_never_pile_up(host, style, drafts):
    host.configure(retry_style=style)
    run = host.run([call("text_editor", f"Draft {n}.", action="write") for n in range(6)] + [LS])
    requests = [said(request) for request in run.script.requests[1:]]
    assert [request.count("Draft ") for request in requests] == drafts
    assert [request.count("You have misformatted") for request in requests] == drafts


def test_a_long_dead_draft_goes_once_the_model_has_done_better(plain_host):
    plain_host.configure(retry_style="warn")
    assert "row_7" not in said(plain_host.run([call("text_editor", content=FILE), LS]).script.requests[2])


def test_for_several_calls_the_note_points_to_the_first(real_host):
    note = texts(real_host.run([f"{LS}\n{answer('Done.')}"]).script.requests[1])[-1][1].rpartition("Note:")[2]
    assert "none ran" in note and '"code": "ls"' in note and "`parallel`" in note and "response" not in note


def held_to(request):
    schema = request.get("response_format", {}).get("json_schema") or request.get("text", {}).get("format")
    return schema and schema["schema"]["properties"]["tool_name"]["enum"]


def test_after_a_refusal_the_schema_holds_the_model_to_its_attempt(host):
    host.configure(constrain_output="after_refusal")
    run = host.run([MISSING, call("bash", command="ls"), f"Ich sehe nach.\n{LS}", LS])
    first, editor, invented, question, after = map(held_to, run.script.requests)
    assert (first, editor, question, after) == (None, ["text_editor"], [LS_CALL[0], "response"], None)
    assert invented == [LS_CALL[0]]


def test_always_and_never(plain_host):
    plain_host.configure(constrain_output="always")
    first, continuation, _ = map(held_to, plain_host.run([CUT, LS]).script.requests)
    assert {"response", LS_CALL[0]} <= set(first) and continuation is None
    plain_host.configure(constrain_output="never")
    assert not any(map(held_to, plain_host.run([MISSING]).script.requests))


def test_a_provider_that_rejects_the_schema_is_not_asked_so_again(plain_host):
    def model(number, body):
        return Reply(status=400) if held_to(body) else shell("ls", str(number)) if number < 3 else END

    plain_host.configure(constrain_output="always")
    first, second = plain_host.run(model), plain_host.run(model)
    plain_host.reload()
    assert (first.final, first.error, first.tools[:1]) == ("END", "", [LS_CALL])
    assert sum(map(bool, map(held_to, first.script.requests))) == 1 and not any(map(held_to, second.script.requests))


def test_a_users_own_response_format_wins(own_host):
    host = own_host(model_kwargs={"response_format": {"type": "json_object"}})
    host.configure(constrain_output="always")
    assert host.run([]).script.requests[0]["response_format"] == {"type": "json_object"}


def test_the_schema_takes_what_fits_and_nothing_less(real_host):
    real_host.configure(constrain_output="always")
    schema = real_host.run([]).script.requests[0]["response_format"]["json_schema"]["schema"]
    for reply in (LS, write(""), answer("Rye."), call("wait", seconds=1)):
        real_host.call("jsonschema:validate", json.loads(reply), schema)
    real_host.configure(constrain_output="after_refusal")
    schema = real_host.run([MISSING]).script.requests[1]["response_format"]["json_schema"]["schema"]
    with pytest.raises(AssertionError, match="ValidationError"):
        real_host.call("jsonschema:validate", json.loads(MISSING), schema)
