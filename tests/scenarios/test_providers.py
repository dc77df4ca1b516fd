"""Providers whose cuts Agent Zero v2.6 does not pass on."""

import pytest
from harness.provider import Reply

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
