"""Providers whose cuts Agent Zero v2.6 does not pass on."""

import json

import pytest
from harness.provider import END, Reply
from replies import LS, LS_CALL, call, write

LIMIT, TEXT = 400, "The menu has nine dishes."


def test_a_responses_reply_that_is_cut_is_not_taken_for_whole(responses_host):
    responses_host.configure(budget={"max_tokens": 1000})
    run = responses_host.run([Reply(TEXT, finish="length", tokens=700)] * 5)
    assert run.asked == 2 and "incomplete" in run.final and TEXT in run.final
    responses_host.configure(budget={"max_tokens": 600})
    assert "700" in responses_host.run([Reply(TEXT, finish="length", tokens=700)] * 5).final


@pytest.mark.parametrize("provider", ["ollama", "google"])
def test_a_reply_that_used_up_its_tokens_is_not_taken_for_whole(real_host, provider):
    host = real_host
    options = {"a0_api_mode": "chat", "max_tokens": LIMIT}
    host.set_presets({"provider": provider, "api_base": host.provider.url, "api_key": "none", "kwargs": options})
    whole = host.run([Reply(TEXT, tokens=LIMIT - 1)])
    cut = host.run([Reply(TEXT, finish="length", tokens=LIMIT)] * 2)
    assert (whole.final, whole.asked) == (TEXT, 1)
    assert cut.asked == 2 and "incomplete" in cut.final and TEXT in cut.final


@pytest.mark.parametrize("mode", ["real_host", "responses_host"])
def test_a_content_filter_is_not_called_the_token_limit(request, mode, real_host):
    run = request.getfixturevalue(mode).run(lambda number, body: Reply(LS[:-9], finish="content_filter"))
    assert run.tools == []
    assert "content filter" in run.final
    assert "max_tokens" not in run.final


def test_each_native_call_gets_its_own_result_when_one_is_refused(responses_host):
    pwd = ("code_execution_tool", {"runtime": "terminal", "code": "pwd"})
    run = responses_host.run([Reply(calls=[LS_CALL, ("code_execution_tool", {"runtime": "terminal"}), pwd])])
    assert run.tools == [LS_CALL, pwd]
    assert len(run.told("tool_result")) == 3


def test_behind_any_proxy_a_count_at_the_limit_is_a_cut(real_host):
    real_host.set_presets({"kwargs": {"a0_api_mode": "chat", "max_tokens": LIMIT}})
    counts = [real_host.run([Reply(TEXT, tokens=9000, written=n)] * 2).asked for n in (LIMIT - 1, LIMIT, 5 * LIMIT)]
    assert counts == [1, 2, 1]


WHOLE = write("".join(f"row {n}: seed {n * n}\n" for n in range(200)))
NEEDS = {
    "vllm": lambda body: body.get("continue_final_message") and body.get("add_generation_prompt") is False,
    "llama_cpp": lambda body: body.get("chat_template_kwargs") == {"own": 1, "enable_thinking": False},
    "mistral": lambda body: body["messages"][-1].get("prefix"),
    "deepseek": lambda body: body["messages"][-1].get("prefix"),
}


def test_each_server_is_asked_for_a_prefill_in_its_own_way(real_host, subtests):
    for provider, is_asked_rightly in NEEDS.items():

        def server(number, body, is_asked_rightly=is_asked_rightly):
            last = body["messages"][-1]
            if last["role"] == "assistant":
                return WHOLE.removeprefix(last["content"]) if is_asked_rightly(body) else Reply(status=400)
            return END if number else Reply(WHOLE[:3000], finish="length")

        options = {"a0_api_mode": "chat", "extra_body": {"chat_template_kwargs": {"own": 1}}}
        address = f"{real_host.provider.url}/v1"
        real_host.set_presets({"provider": provider, "api_base": address, "api_key": "none", "kwargs": options})
        with subtests.test(provider):
            run = real_host.run(server)
            assert run.tools == [("text_editor", json.loads(WHOLE)["tool_args"])]
            assert not is_asked_rightly(run.script.requests[-1])


def test_a_new_message_is_never_joined_as_the_rest(plain_host):
    inner = json.dumps({"tool_name": LS_CALL[0], "tool_args": LS_CALL[1]})
    cut = '{"tool_name": "parallel", "tool_args": {"tool_calls": [' + inner + ", " + inner[:12]
    run = plain_host.run([Reply(cut, finish="length"), inner, "]}}"])
    assert run.tools == []
    assert "completed" not in "".join(run.shown("info"))


def test_the_installed_prompt_decides_which_priorities_there_are(real_host):
    note = call("notify_user", message="Done.", priority="high")
    refused = real_host.run([note])
    own = real_host.write("usr/prompts/agent.system.tool.notify_user.md", LATE_PROMPT)
    real_host.reload()
    taught = real_host.run([note])
    own.unlink()
    assert (len(refused.tools), len(taught.tools)) == (0, 1)


LATE_PROMPT = '### notify_user\nargs: `message`, optional `priority`\n`priority`: "normal" or "high"\n'
