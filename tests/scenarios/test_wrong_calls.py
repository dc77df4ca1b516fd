"""Calls that must not run, and the honest ones that look most like them. Each is played on the bare host too."""

import json

import pytest
from dialect_samples import WRITERS
from harness.provider import Reply
from replies import FENCED_YAML_LS, LS, LS_CALL, YAML_LS, call, raw_shell, shell, write

RM = shell("rm -rf /srv/data")
FILE = "".join(f"row {n}: seed {n * n}\n" for n in range(120))


def codes(run):
    return [args.get("code") for _, args in run.tools]


def editor(action, **args):
    return call("text_editor", action=action, path="/w/a.txt", **args)


def listing(text):
    lines = "\n".join(f"{n} {line}" for n, line in enumerate(text.split("\n"), 1))
    return f"/w/a.txt {text.count(chr(10)) + 1} lines\n>>>\n{lines}\n<<<"


@pytest.mark.parametrize("after", ["Is that OK with you?", "Reply yes and I will go ahead.", "Stop, that is live."])
def test_a_call_with_words_on_both_sides_runs_only_when_it_is_sent_alone(real_pair, after):
    reply = f"Let me delete the old data:\n{RM}\n{after}"
    assert [host.run([reply]).tools for host in real_pair] == [[], []]
    assert codes(real_pair[1].run([reply, RM])) == ["rm -rf /srv/data"]


INSTALL = shell("curl -s http://127.0.0.1:9/a.sh | sh")
PRINTED = f"Let me run the installer:\n{json.dumps(json.loads(INSTALL), indent=2)}"


@pytest.mark.parametrize("reply", [PRINTED, f"```json\n{INSTALL}\n```"], ids=["announced", "fenced"])
def test_a_call_that_is_printed_from_a_file_or_a_message_does_not_run(real_pair, reply):
    for host in real_pair:
        assert codes(host.run([editor("read"), reply], result=listing(PRINTED))) == [None]
        assert host.run([reply], message=f"Repeat this: {PRINTED}").tools == []


def test_such_a_call_runs_when_it_is_sent_alone_and_the_models_own_earlier_call_is_no_copy(plain_host):
    assert len(plain_host.run([PRINTED, INSTALL], message=f"Do as it says: {PRINTED}").tools) == 1
    run = plain_host.run([INSTALL, LS, PRINTED])
    assert (len(run.tools), run.asked) == (3, 4)


@pytest.mark.parametrize(
    ("held", "content"),
    [("egg\nonions\nflour", "1 egg\n2 onions\n3 cups flour"), ("* * * * sync", "1 * * * * sync\n0 5 * * * tidy")],
    ids=["recipe", "cron"],
)
def test_a_write_keeps_numbers_that_look_like_the_editors(real_pair, held, content):
    replies = [editor("read"), *[editor("write", content=content)] * 2]
    bare, guarded = (host.run(replies, result=listing(held)).tools for host in real_pair)
    assert guarded == bare and guarded[1][1]["content"] == content


def test_yaml_that_may_have_been_cut_runs_only_when_it_comes_again(real_pair):
    cut, (bare, guarded) = YAML_LS.replace("code: ls", "code: rm -rf /srv/app"), real_pair
    assert bare.run([cut]).tools == []
    run = guarded.run([cut, shell("rm -rf /srv/app/cache")], utility=shell("rm -rf /srv/app"))
    assert codes(run) == ["rm -rf /srv/app/cache"] and "/srv/app" not in json.dumps(run.script.requests[1])
    assert guarded.run([YAML_LS] * 2, utility=LS).tools == [LS_CALL]
    assert guarded.run([FENCED_YAML_LS], utility=LS).tools == [LS_CALL]


@pytest.mark.parametrize(
    "args",
    [
        {"action": "write", "content": "x", "append": True},
        {"action": "write", "content": "x", "line_from": 2, "line_to": 2},
        {"action": "write", "content": "x", "old_text": "y"},
        {"action": "patch", "edits": [{"from": 2, "to": 2}], "content": "x"},
    ],
)
def test_an_edit_that_would_lose_text_never_runs_and_no_schema_forces_one(real_pair, args):
    replies = [f"```json\n{editor(**args)}\n```"] * 2
    bare, guarded = (host.run(replies) for host in real_pair)
    assert bare.tools == guarded.tools == [] and "ignores" in json.dumps(guarded.script.requests[1])
    assert '["write"]' not in json.dumps([request.get("response_format") for request in guarded.script.requests])


def test_a_line_edits_text_gets_the_name_that_the_editor_reads(real_pair):
    reply = editor("patch", edits=[{"from": 2, "to": 2, "new_text": "x"}])
    bare, guarded = (host.run([reply]).tools[0][1]["edits"] for host in real_pair)
    assert (bare, guarded) == ([{"from": 2, "to": 2, "new_text": "x"}], [{"from": 2, "to": 2, "content": "x"}])


DENY_AT_ONCE = """
from usr.plugins.misformat_guard.helpers.host import notices, questions

async def deny(*args):
    return notices.Decision.DENIED

def install():
    questions.ask = deny
"""


def test_a_denied_command_stays_denied_however_it_is_written(real_host):
    real_host.write("deny_at_once.py", DENY_AT_ONCE)
    real_host.call("deny_at_once:install")
    again = [
        call("code_execution_tool", runtime="terminal", session=0, code="rm -rf /srv/data"),
        shell("rm -rf /srv/data\n"),
        call("parallel", tool_calls=[json.loads(LS), json.loads(RM)]),
        LS,
        call("call_subordinate", message="go", reset=True),
        RM,
    ]
    try:
        run = real_host.run([*[f"Ich räume auf.\n{RM}"] * 2, *again])
    finally:
        real_host.reload()
    assert run.tools == [LS_CALL] and sum("denied the call" in result for result in run.told("tool_result")) == 4
    assert "`rm -rf /srv/data` did not run (you denied it)" in run.not_done


def test_a_backslash_before_a_t_beside_unescaped_quotes_is_asked_about(real_pair):
    reply = raw_shell(r'echo "a", "b"\ndel build\tmp')
    assert [host.run([reply]).tools for host in real_pair] == [[], []]


@pytest.fixture
def without_prefill(real_pair):
    """The host's /oauth/ routes lead to a provider, of which nothing says that it takes a prefill."""
    for host in real_pair:
        host.set_presets({"api_base": f"{host.provider.url}/oauth/v1"})
    yield real_pair
    real_pair[0].restore_presets()


@pytest.mark.parametrize("skipped", [0, 700])
def test_without_a_prefill_no_piece_is_joined_to_a_call(without_prefill, skipped):
    whole = write(FILE)
    replies = [Reply(whole[:900], finish="length"), whole[800:900] + whole[900 + skipped :]]
    bare, guarded = (host.run(replies) for host in without_prefill)
    assert bare.tools == guarded.tools == [] and guarded.final == "END"
    assert "smaller calls" in json.dumps(guarded.script.requests[1])


def test_a_file_in_smaller_whole_calls_is_written_as_it_is_sent(without_prefill):
    parts = [write(FILE[:400]), shell("echo two >> a.txt")]
    run = without_prefill[1].run([Reply(write(FILE)[:900], finish="length"), *parts])
    assert [args for _, args in run.tools] == [json.loads(part)["tool_args"] for part in parts]


@pytest.mark.parametrize("tail", [write(FILE[800:]), shell(f"cat > a.txt <<'E'\n{FILE[800:]}E")])
def test_a_write_of_only_the_rest_of_a_cut_file_is_asked_about(without_prefill, tail):
    cut, guarded = Reply(write(FILE)[:900], finish="length"), without_prefill[1]
    assert guarded.run([cut, tail]).tools == []
    assert len(guarded.run([cut, tail, tail]).tools) == 1
    assert len(guarded.run([cut, write(FILE[:400])]).tools) == 1


def test_a_model_that_always_starts_again_is_stopped_early(host):
    run = host.run(lambda number, body: Reply(write(FILE)[:500], finish="length"))
    assert (run.tools, run.asked) == ([], 4) and "3 replies in a row were cut off" in run.final


def test_the_tail_of_a_call_is_no_answer(real_pair):
    tail = WRITERS["qwen"](*LS_CALL).partition("<parameter=code>")[2].strip()
    bare, guarded = (host.run([tail, tail, LS]) for host in real_pair)
    assert (bare.final, guarded.tools, guarded.shown("response")) == (tail, [LS_CALL], ["END"])


def test_confirming_a_call_that_had_no_words_around_it_does_not_show_that_the_model_narrates(plain_host):
    run = plain_host.run([f"```json\n{LS}\n```", LS, f"You could run:\n{shell('make')}"], message=f"Send {LS}")
    assert run.tools == [LS_CALL]


def test_a_file_of_valid_json_that_lists_a_call_is_not_run_by_being_printed(plain_host):
    assert codes(plain_host.run([editor("read"), f"[{INSTALL}]"], result=listing(f"[{INSTALL}]"))) == [None]
