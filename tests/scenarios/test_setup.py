"""Faults of a model's set-up are named early, and kept until they are mended."""

import pytest
from harness.provider import Reply
from misformat_guard import cases
from replies import CUT, LS, LS_CALL, REFUSED, answer, shell

TOO_LONG = Reply(status=400, error="request (9000 tokens) exceeds the available context size (4096 tokens)")
# The preset's parameters, what the model always sends, and words of the message.
STOPS = {
    "output limit": ({"max_tokens": 30}, Reply(CUT, finish="length"), "`max_tokens` is 30"),
    "the server's output limit": ({}, Reply(CUT, finish="length"), "`max_tokens` is not set"),
    "a limit that goes unreported": ({"max_tokens": 30}, CUT, "`max_tokens` is 30"),
    "stop sequence": ({"stop": ["}"]}, CUT, '`stop` is `["}"]`'),
    "reasoning": ({"max_tokens": 200}, Reply(reasoning=" ".join(map(str, range(300))), finish="length"), "reasoning"),
    "window": ({}, TOO_LONG, "`ctx_length` is 4000000"),
}


def stats(host):
    return host.call(".admin.statistics:stats")


@pytest.fixture
def fresh(real_host):
    real_host.call(".admin.statistics:reset")
    return real_host


@pytest.mark.parametrize("fault", STOPS)
def test_it_ends_within_five_requests_and_names_the_setting(fresh, fault):
    kwargs, reply, words = STOPS[fault]
    fresh.set_presets({"kwargs": {"a0_api_mode": "chat", **kwargs}})
    run = fresh.run(lambda number, body: reply)
    assert run.asked <= 5 and (run.tools, run.error, run.shown("error")) == ([], "", [])
    preset = "Default" if fresh.has("plugins/_model_config/mode_presets_fallback.yaml") else "Current config"
    assert words in run.final and f"preset `{preset}`" in run.final and "stronger" not in run.final
    [kept], event = stats(fresh)["setup_faults"], stats(fresh)["events"][0]
    assert kept["model"] == "openai/chat" and words.replace("`", "") in kept["message"]
    case = cases.from_text(fresh.call(".admin.statistics:case_file", str(event["id"]))["text"])
    assert cases.replay(case) == case["verdict"] == {"verdict": "flaw", "flaw": kept["flaw"]}


def test_it_is_kept_until_it_is_mended(fresh):
    fresh.set_presets({"kwargs": {"a0_api_mode": "chat", "max_tokens": 30}})
    fresh.run(lambda number, body: Reply(CUT, finish="length"))
    fresh.reload()
    fresh.run([])
    assert len(stats(fresh)["setup_faults"]) == 1
    fresh.set_presets({"kwargs": {"a0_api_mode": "chat", "max_tokens": 3000}})
    fresh.run([])
    assert stats(fresh)["setup_faults"] == []


def test_a_small_window_is_mended_once_a_longer_prompt_fits_though_the_server_counts_nothing(fresh):
    fresh.run(lambda number, body: TOO_LONG, message="count the loaves " * 100)
    fresh.run([])
    assert len(stats(fresh)["setup_faults"]) == 1
    fresh.run([], message="count the loaves " * 1200)
    assert stats(fresh)["setup_faults"] == []


def test_a_tiny_limit_that_a_continuation_overcomes_is_one_warning(fresh):
    whole = shell("rm -rf /tmp/build/cache")
    run = fresh.run([Reply(CUT, finish="length"), whole, Reply(CUT, finish="length"), shell("rm -rf /tmp/build/logs")])
    [warning] = run.shown("warning")
    assert len(run.tools) == 2 and "output limit is too low" in warning


@pytest.mark.parametrize(
    ("counts", "is_dropped"),
    [([2050] * 3, True), ([1500] * 3, True), ([3000, 3060, 3130], False), ([1700, 40, 900], False)],
    ids=["at a window", "does not grow", "another tokenizer", "cached"],
)
def test_a_server_that_drops_the_prompt(fresh, counts, is_dropped):
    replies = [LS, shell("pwd"), answer("Done.")]
    run = fresh.run([Reply(text, tokens=count + 1) for text, count in zip(replies, counts, strict=True)])
    assert (run.asked, run.final, len(stats(fresh)["setup_faults"])) == (3, "Done.", is_dropped)
    assert ["num_ctx is not set" in warning for warning in run.shown("warning")] == [True] * is_dropped


def test_an_error_in_a_continuation_is_shown_as_that_error(plain_host):
    error = Reply(status=400, error="credit is too low")
    run = plain_host.run([CUT, error, error, LS])
    assert run.tools == [LS_CALL] and ("credit is too low" if plain_host.real else "400") in run.shown("info")[0]


def test_the_advice_fits_the_cause(plain_host):
    final = plain_host.run([REFUSED] * 9).final
    assert "stronger" in final and "output limit" not in final
