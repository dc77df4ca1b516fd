"""Hosts after v2.6, as the stand-in imitates them, each beside the same host without the plugin."""

import contextlib
import json

import pytest
from harness.host import Host, until
from harness.provider import Reply
from replies import LOOPING_FILE, LS, LS_CALL, answer, call, shell, write

pytest.importorskip("json_repair")
PWD_CALL = ("code_execution_tool", {"runtime": "terminal", "code": "pwd"})
THOUGHT = "The directory has three files. The config seems to be the likely cause."


def pair(folders, **options):
    with contextlib.ExitStack() as stack:
        hosts = (
            Host(folders.mktemp("late"), real=False, late=True, **options, **more) for more in ({"plugin": False}, {})
        )
        yield [stack.enter_context(contextlib.closing(host)) for host in hosts]


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    yield from pair(tmp_path_factory)


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    yield from pair(tmp_path_factory, responses=True)


@pytest.fixture(autouse=True)
def no_faults(chat, native):
    yield
    for _, host in (chat, native):
        host.configure()
        assert host.call(".store.health:snapshot")["errors"] == []
        assert host.call("helpers.notification:SENT.copy") == []


@pytest.mark.parametrize("reply", [Reply(calls=[LS_CALL]), Reply(calls=[LS_CALL, PWD_CALL], pace=2.2)])
def test_valid_function_calls_reach_the_host_untouched(native, reply):
    bare, guarded = (host.run([reply]) for host in native)
    assert guarded.tools == bare.tools == list(reply.calls) and guarded.asked == bare.asked == 2
    assert guarded.history[:-1] == bare.history[:-1]
    assert guarded.told("call_id") == [f"call_{n}" for n in range(len(reply.calls))]
    assert all(guarded.told("has_response_id"))


@pytest.mark.parametrize(
    "refused",
    [
        Reply(calls=[("code_execution_tool", {"runtime": "terminal"})]),
        call("text_editor", action="read"),
        LS + shell("id"),
    ],
)
@pytest.mark.parametrize("style", ["fresh", "warn"])
def test_a_model_that_must_call_functions_is_never_told_to_write_json(native, refused, style):
    native[1].configure(retry_style=style)
    run = native[1].run([refused, Reply(calls=[LS_CALL])])
    told = run.script.requests[1]["messages"][-1]["content"]
    assert run.tools == [LS_CALL] and "function" in told and "tool_name" not in told and "JSON" not in told


@pytest.mark.parametrize(
    "cut", [Reply(shell("rm -r /srv/cache")[:-9], finish="length"), Reply(calls=[PWD_CALL], finish="length")]
)
def test_a_cut_does_not_kill_the_turn_and_nothing_of_it_runs(native, cut):
    native[1].configure(continue_cut_off=0)
    bare, guarded = (host.run([cut, Reply(calls=[LS_CALL])]) for host in native)
    assert "incomplete" in bare.error and bare.tools == []
    assert (guarded.tools, guarded.final) == ([LS_CALL], "END")
    assert "cut off" in guarded.script.requests[1]["messages"][-1]["content"]


def test_a_cut_answer_is_kept_and_marked(native):
    run = native[1].run([Reply("The menu has nine dishes.", finish="length")] * 2)
    assert "incomplete" in run.final and run.final.endswith("nine dishes.")


def test_with_judging_off_a_cut_is_left_to_the_host(native):
    native[1].configure(primary_cascade_enabled=False)
    bare, guarded = (host.run([Reply(LS[:-4], finish="length")]) for host in native)
    assert (guarded.error, guarded.tools) == (bare.error, [])


def test_plain_text_in_the_middle_of_a_task_does_not_end_it(chat):
    for host in chat:
        run = host.run([LS, THOUGHT, shell("pwd"), answer("Fixed.")])
        assert (run.tools, run.final, run.asked) == ([LS_CALL, PWD_CALL], "Fixed.", 4)


def test_plain_text_that_comes_a_second_time_is_the_answer(chat):
    run = chat[1].run([THOUGHT] * 5)
    assert (run.final, run.shown("response"), run.asked) == (THOUGHT, [THOUGHT], 2)


def test_plain_text_is_the_answer_at_once_where_the_host_takes_it_so(native):
    assert [(run.final, run.asked) for run in (host.run([THOUGHT]) for host in native)] == [(THOUGHT, 1)] * 2


def test_the_safety_net_sees_a_cut_that_the_hosts_repair_has_completed(chat):
    chat[1].configure(primary_cascade_enabled=False)
    cut = Reply('{"tool_name": "code_execution_tool", "tool_args": {"runtime": "terminal", "code": "l', finish="length")
    bare, guarded = (host.run([cut, LS]) for host in chat)
    assert [args["code"] for _, args in bare.tools] == ["l", "ls"] and guarded.tools == [LS_CALL]


def test_the_test_box_speaks_of_this_host(chat):
    host = chat[1]
    assert host.call(".admin.reply_check:test_parser", THOUGHT)["next"] == "ask_again"
    assert host.call(".admin.reply_check:test_parser", LS[:-2])["host_parser"] == json.loads(LS)


def test_a_message_in_the_parents_chat_ends_a_subordinates_question(chat):
    host = chat[1]
    host.call("helpers.ws_manager:PAGES.append", "a page")
    started = host.begin([call("call_subordinate", message="Write it."), write(LOOPING_FILE)])
    until(lambda: host.call("agent:questions_open"))
    host.do("send", chat=started, message="Leave it.")
    run = host.finish(started, seconds=20)
    host.call("helpers.ws_manager:PAGES.clear")
    assert (run.tools, run.final) == ([], "END") and "Leave it." in run.told("user_message")


@pytest.mark.parametrize("settings", [{"enabled": False}, {"watch_only": True}])
def test_hiding_our_tools_does_not_bring_back_the_prompt_for_json_calls(native, settings):
    native[1].configure(**settings)
    bare, guarded = (host.run([]).script.requests[0] for host in native)
    assert guarded == bare and "in JSON" not in json.dumps(bare)


def test_a_call_that_the_content_filter_objects_to_runs_on_neither(chat):
    bare, guarded = (host.run([Reply(LS, finish="content_filter")]) for host in chat)
    assert bare.tools == guarded.tools == []
    assert "ContentPolicyViolationError" in guarded.error


def test_an_error_that_may_be_the_limit_or_the_filter_is_named_as_either(native):
    run = native[1].run(lambda number, body: Reply(LS[:-9], finish="content_filter"))
    native[1].call("helpers.notification:SENT.clear")
    assert "content filter" in run.final


def test_each_function_call_gets_its_own_result_when_one_is_refused(native):
    calls = [LS_CALL, ("code_execution_tool", {"runtime": "terminal"}), PWD_CALL]
    run = native[1].run([Reply(calls=calls)])
    assert run.tools == [LS_CALL, PWD_CALL]
    assert run.told("call_id") == ["call_0", "call_1", "call_2"]


DESTINATIONS = """
from types import SimpleNamespace

async def resolve_code_execution_destination(agent, requested):
    return SimpleNamespace(kind="local" if requested == "local" else "sandbox")
"""


def test_a_command_that_goes_to_a_sandbox_by_default_is_not_checked_against_local_files(chat, shop):
    file, code = (
        chat[1].write("plugins/_code_execution/helpers/destinations.py", DESTINATIONS),
        f"cat > {shop} <<E\na\nE",
    )
    local = call("code_execution_tool", runtime="terminal", code=code, destination="local")
    counts = [len(chat[1].run([reply]).tools) for reply in (shell(code), local)]
    file.unlink()
    assert counts == [1, 0]


WRAP_THE_REQUEST = """
import models

def install():
    own = models.LiteLLMChatWrapper.unified_turn

    async def rotated(self, **given):
        return await own(self, **given)

    models.LiteLLMChatWrapper.unified_turn = rotated
"""


def test_a_plugin_that_replaces_the_request_does_not_hide_the_late_host(native):
    native[1].write("other_plugin.py", WRAP_THE_REQUEST)
    native[1].call("other_plugin:install")
    assert native[1].run([Reply(calls=[LS_CALL])]).told("has_response_id") == [True]
