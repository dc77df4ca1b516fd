"""Getting the task done: continuations, follow-ups, and the request after a refusal."""

import json

import pytest
from harness.host import SECRET, until
from harness.provider import END, Reply
from misformat_guard.core.replies import pieces
from replies import CUT, LOOPING_FILE, LS, LS_CALL, answer, call, shell, write

FILE = "".join(f'row_{n} = "seed {n * n}"\n' for n in range(120))
MARK = "*[This answer is incomplete: the model did not finish it.]*"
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
        role, last = texts(body)[-1]
        if role == "assistant":
            start = len(last)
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
    assert "continued" in run.steps[0]["kvps"]["misformat_guard"]


def test_by_prefill_where_the_model_takes_it(own_host):
    host, whole, sent = own_host(model="claude-sonnet-4-5"), write(FILE), []
    run = host.run(limited(whole, 1500, sent))
    assert run.tools[0][1]["content"] == FILE and texts(run.script.requests[1])[-1][0] == "assistant"
    run = host.run([whole[:900], "Something else.", whole[800:]])
    assert run.tools == []


@pytest.mark.parametrize(
    "piece", ['/build/cache"}}', "Sure, I will go on.", Reply(status=400)], ids=["no overlap", "remark", "error"]
)
def test_a_failed_continuation_is_one_refusal(plain_host, piece):
    plain_host.configure(give_up_after=1)
    run = plain_host.run([CUT, piece, piece])
    assert (run.tools, run.asked) == ([], 2) and "after 1 unusable" in run.final


def test_a_fresh_reply_is_taken_if_it_holds_all_that_had_come(host):
    run = host.run([CUT, shell("rm -rf /tmp/build/cache", "Again.")])
    assert ([args["code"] for _, args in run.tools], run.shown("warning")) == (["rm -rf /tmp/build/cache"], [])


@pytest.mark.parametrize("style", ["fresh", "warn"])
@pytest.mark.parametrize("piece", [shell("/build/cache"), shell("rm -rf /tmp"), CUT + '", "session": 0}}'])
def test_neither_the_rest_nor_the_stump_runs_alone(plain_host, piece, style):
    plain_host.configure(retry_style=style)
    run = plain_host.run(lambda number, body: piece if "rm -rf" in said(body) else END if number else CUT)
    assert (run.tools, run.final) == ([], "END") and run.asked <= 4


def test_a_continuation_is_asked_for_with_secrets_masked(host):
    whole = shell(f"login {SECRET} && make all the targets that there are")
    cut = whole.index("targets")

    def model(number, body):
        return [whole[:cut], whole.partition(texts(body)[-1][1][-8:])[2] if number == 1 else "", END][number]

    run = host.run(model)
    assert run.tools[0][1]["code"] == json.loads(whole)["tool_args"]["code"]
    assert "hunter" not in json.dumps(run.script.requests)
    assert "hunter" not in json.dumps(host.run([whole[: whole.index("pass")]]).script.requests)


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
    chat = real_host.begin([whole[:600], Reply(whole[len(pieces.prefill(whole[:600])) :], pace=0.2)], chunk=60)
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
    assert run.shown("response") == [run.final] and run.final.startswith(f"{MARK}\n\n{FILE[:1200]}")
    assert "cut off" in run.final


@pytest.mark.parametrize(
    "after", [Reply(" And now I wi", finish="length"), Reply("\n" + LOOPING_FILE)], ids=["cut", "loop"]
)
def test_a_whole_call_runs_whatever_follows_it(host, after):
    run = host.run([Reply(LS + after.text, finish=after.finish)], chunk=1)
    assert (run.tools, run.asked) == ([LS_CALL], 2)


@pytest.mark.parametrize("end", [{"stalls": 30}, {"breaks": True}], ids=["stalls", "breaks"])
def test_a_whole_call_runs_however_its_stream_ends(plain_host, end):
    run = plain_host.finish(plain_host.begin([Reply(LS, **end)], chunk=9), seconds=20)
    assert (run.tools, run.asked, run.error) == ([LS_CALL], 2, "")


def test_plain_text_that_is_cut_twice_is_marked_first(plain_host):
    run = plain_host.run([Reply("It is rye.", finish="length")] * 3)
    assert (run.asked, run.final) == (2, f"{MARK}\n\nIt is rye.")


def test_an_answer_cut_in_a_code_block_is_marked_outside_it_also_for_a_superior(host):
    text = "Run this:\n```sh\nrm -rf /srv/app"
    run = host.run([call("call_subordinate", message="go"), text, text])
    assert run.told("tool_result") == [f"{MARK}\n\n{text}\n```"]


def test_an_answer_that_loops_up_to_the_limit_is_no_cut(plain_host):
    run = plain_host.run([Reply("I will check the file again.\n" * 12 + "I will", finish="length")])
    assert "repeating itself" in run.shown("warning")[0] and "check the file" not in said(run.script.requests[1])


LOGGER = """
import json
from pathlib import Path
from helpers.extension import Extension

async def log(given, response, start, end):
    Path("logged.json").write_text(json.dumps([given["messages"], response.usage.prompt_tokens]))

class Log(Extension):
    def execute(self, call_data, **kwargs):
        call_data["model"].kwargs["success_callback"] = [log]
"""


def test_a_whole_call_costs_no_count_of_the_prompt_and_a_logger_still_gets_the_prompt(own_host):
    host = own_host()
    host.write("usr/extensions/python/chat_model_call_before/_10_log.py", LOGGER)
    run = host.run([])
    messages, counted = json.loads((host.root / "logged.json").read_text())
    assert "do the task" in json.dumps(messages) and len(messages) == len(run.script.requests[0]["messages"])
    assert counted < 10


REQUEST_LOGGER = """
from pathlib import Path
from helpers.extension import Extension

class Log(Extension):
    def execute(self, call_data, **kwargs):
        call_data["model"].kwargs["logger_fn"] = lambda given: Path("logged.txt").write_text(str(given["messages"]))
"""


@pytest.mark.parametrize("options", [{"plugin": False}, {}], ids=["bare", "guarded"])
def test_another_plugins_logger_of_requests_is_kept(own_host, options):
    host = own_host(**options)
    host.write("usr/extensions/python/chat_model_call_before/_10_log.py", REQUEST_LOGGER)
    assert host.run([LS]).tools == [LS_CALL] and "do the task" in (host.root / "logged.txt").read_text()


def test_a_server_that_rejects_the_usage_option_is_asked_without(own_host):
    run = own_host().run(lambda number, body: Reply(status=400) if "stream_options" in body else [LS, END][number > 1])
    assert (run.tools, run.asked, run.final) == ([LS_CALL], 3, "END")


def test_an_announcement_is_followed_up_once(host):
    run = host.run(["I'll list the files now.", LS])
    assert run.tools == [LS_CALL] and "Do not announce" in said(run.script.requests[1])
    run = host.run(["I'll list the files now.", "Let me check:"])
    assert run.asked == 2 and run.final.startswith("Let me check:")
    host.configure(nudge_unfinished=False)
    assert host.run(["I'll list the files now."]).asked == 1


@pytest.mark.parametrize("text", ["One moment.", "Ahora creo el archivo.", "Apologies, wrong format."])
def test_plain_text_in_doubt_leads_to_the_call_and_is_never_shown_as_the_answer(host, text):
    run = host.run([text, LS, *["Es sind 9 Tüten."] * host.plain_tries], chunk=4)
    assert (run.tools, run.asked, run.shown("response")) == ([LS_CALL], 2 + host.plain_tries, ["Es sind 9 Tüten."])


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
    run = host.run([MISSING, call("memory_save"), LS])
    first, second, third, after = map(texts, run.script.requests)
    assert [role for role, _ in second] == [role for role, _ in third] == [role for role, _ in first]
    assert "`content`" in second[-1][1] and "`text`" in third[-1][1] and "`content`" not in third[-1][1]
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
    note = texts(real_host.run([f"{LS}\n{answer('FinishedCall.')}"]).script.requests[1])[-1][1].rpartition("Note:")[2]
    assert "none ran" in note and '"code": "ls"' in note and "`parallel`" in note and "response" not in note


def held_to(request):
    schema = request.get("response_format", {}).get("json_schema") or request.get("text", {}).get("format")
    return schema and schema["schema"]["properties"]["tool_name"]["enum"]


def test_the_schema_holds_the_model_only_to_an_action_that_it_named(host):
    invented = call("text_editor", action="finish", path="a.txt")
    run = host.run([MISSING, invented, call("bash", command="ls"), f"Ich sehe nach.\n{LS}", LS])
    first, editor, *free, after = map(held_to, run.script.requests)
    assert (first, editor, after) == (None, ["text_editor"], None)
    assert len(free) == 3 and all({"response", "text_editor", LS_CALL[0]} <= set(each) for each in free)


@pytest.mark.parametrize(
    ("address", "is_local"),
    [
        *((f"http://{name}:11434/v1", True) for name in ("localhost", "192.168.1.9", "[::1]", "host.docker.internal")),
        *((address, False) for address in ("", "https://api.example.com/v1", "http://127.0.0.1/oauth/codex/v1")),
    ],
)
def test_which_servers_get_a_schema_by_default(running_hosts, address, is_local):
    host = running_hosts("standin")
    host.write(
        "probe.py",
        "from types import SimpleNamespace as N\n"
        "from usr.plugins.misformat_guard.helpers.host.chat_model import Request\n"
        "def is_local(address): return Request({'model': N(kwargs={'api_base': address})}).is_local",
    )
    assert host.call("probe:is_local", address) == is_local


@pytest.mark.parametrize("failure", [Reply(status=400), Reply("")], ids=["error", "empty"])
def test_a_failure_that_the_schema_did_not_cause_switches_nothing_off(plain_host, failure):
    run = plain_host.run([MISSING, failure, failure])
    assert [bool(held_to(request)) for request in run.script.requests[:3]] == [False, True, False]
    assert held_to(plain_host.run([MISSING]).script.requests[1])


def test_always_and_never(plain_host):
    plain_host.configure(constrain_output="always")
    first, continuation, *_ = map(held_to, plain_host.run([CUT, LS]).script.requests)
    assert {"response", LS_CALL[0]} <= set(first) and continuation is None
    plain_host.configure(constrain_output="never")
    assert not any(map(held_to, plain_host.run([MISSING]).script.requests))


def test_a_server_that_rejects_the_schema_twice_is_spared_it_for_a_while(real_host):
    def model(number, body):
        return Reply(status=400) if held_to(body) else shell("ls", str(number)) if number < 5 else END

    def schemas_sent():
        run = real_host.run(model)
        assert (run.final, run.tools[:1]) == ("END", [LS_CALL])
        return sum(map(bool, map(held_to, run.script.requests)))

    real_host.configure(constrain_output="always")
    counts = [schemas_sent(), schemas_sent()]
    real_host.set_presets({"api_base": f"{real_host.provider.url}/other/v1"})
    counts.append(schemas_sent())
    real_host.write("later.py", LATER)
    real_host.call("later:let_an_hour_pass")
    counts.append(schemas_sent())
    assert counts == [2, 0, 2, 2]


LATER = """
def let_an_hour_pass():
    from usr.plugins.misformat_guard.helpers.guards.replies import schema

    for times in schema._rejected_at.values():
        times[:] = [each - 3600 for each in times]
"""


def test_a_users_own_response_format_wins(own_host):
    host = own_host(model_kwargs={"response_format": {"type": "json_object"}})
    host.configure(constrain_output="always")
    assert host.run([]).script.requests[0]["response_format"] == {"type": "json_object"}


def test_the_schema_admits_what_we_would_accept_in_the_hosts_order(real_host):
    def schema_after(*replies):
        return real_host.run(replies).script.requests[1]["response_format"]["json_schema"]["schema"]

    free = schema_after("{}")
    for reply in (LS, END, call("scheduler", action="new", delta_y=3), call("wait", rows=[[1, None]])):
        real_host.call("jsonschema:validate", json.loads(reply), free)
    held = schema_after(call("code_execution_tool", runtime="terminal"))
    assert list(held["properties"]["tool_args"]["properties"]) == ["runtime", "session", "reset", "code"]
    real_host.call("jsonschema:validate", json.loads(call(LS_CALL[0], **LS_CALL[1], session="1", why=[])), held)
    with pytest.raises(AssertionError, match="ValidationError"):
        real_host.call("jsonschema:validate", json.loads(MISSING), schema_after(MISSING))
