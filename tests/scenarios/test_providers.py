"""Providers whose cuts Agent Zero v2.6 does not pass on."""

import pytest
from harness.provider import Reply
from replies import LS, LS_CALL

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
