"""Another preset takes over from a model that is stuck."""

import json

import pytest
from harness.provider import END, Provider, Reply, Script
from replies import CUT, REFUSED, call, shell


@pytest.fixture
def both(real_host):
    real_host.set_presets(Large={"provider": "other", "name": "large"})
    real_host.configure(hand_over={"preset": "large"})
    real_host.call(".admin.statistics:reset")
    return real_host


def models(run):
    return "".join("L" if request["model"] in ("large", "gpt-4.1") else "s" for request in run.script.requests)


def playing(small, large):
    """Each model has its own list of replies, and then ends."""
    left = {False: iter(small), True: iter(large)}
    return lambda number, body: next(left[body["model"] in ("large", "gpt-4.1")], END)


def work(count):
    return [shell(f"step {n}") for n in range(count)]


def results(name, args):
    return "Error: no" if args["code"] == "make" else args["code"]


FAILING = [shell("make", str(n)) for n in range(30)]


def test_after_three_refusals_for_three_steps(both):
    run = both.run(playing([REFUSED] * 3, work(3)), result=results)
    assert (models(run), run.final, len(run.tools)) == ("sssLLLs", "END", 3)
    assert ["take over from another model" in json.dumps(each) for each in run.script.requests[3:]] == [1, 0, 0, 0]
    assert "to large (openai/large): 3 replies in a row" in run.shown("info")[0] and len(run.shown("info")) == 2
    stats = both.call(".admin.statistics:stats")
    assert {row["model"]: row["replies"] for row in stats["models"]} == {"openai/chat": 4, "openai/large": 3}
    assert (stats["counters"]["hand_overs_total"], stats["counters"]["hand_over_rescues_total"]) == (1, 1)
    assert "chat_model_override" not in both.do("save", chat=run.chat) and models(both.run([], chat=run.chat)) == "s"


def test_a_loop_is_handed_over_and_the_second_time_for_good(both):
    run = both.run(playing(FAILING, work(8)), result=results)
    assert (models(run), run.final) == ("ssssLLLssssLLLLLL", "END")


@pytest.mark.parametrize("replies", [[REFUSED] * 30, FAILING], ids=["refused", "loop"])
def test_if_both_fail_it_ends(both, replies):
    run = both.run(playing(replies, replies), result=results)
    assert run.asked <= 16 and run.final.startswith("Misformat Guard stopped") and "hand_over.preset" not in run.final
    assert both.call(".admin.statistics:stats")["counters"]["hand_over_rescues_total"] == 0


def test_a_budget_covers_both(both):
    both.configure(hand_over={"preset": "Large"}, budget={"max_requests": 5})
    run = both.run(playing([REFUSED] * 3, work(9)), result=results)
    assert models(run) == "sssLL" and "budget of 5 requests" in run.final


@pytest.mark.parametrize(("limit", "asked"), [(2000, "L"), (30, "")])
def test_a_fault_of_the_set_up_unless_the_other_has_it_too(both, limit, asked):
    large = {"provider": "other", "name": "large", "kwargs": {"a0_api_mode": "chat", "max_tokens": limit}}
    both.set_presets({"kwargs": {"a0_api_mode": "chat", "max_tokens": 30}}, Large=large)
    run = both.run(playing([Reply(CUT, finish="length")] * 9, []))
    assert models(run).lstrip("s") == asked and (run.final == "END") == bool(asked)


@pytest.mark.parametrize(
    ("large", "reply", "words"),
    [
        (None, END, "does not exist"),
        ({"provider": "anthropic", "name": "large"}, END, "has no API key"),
        ({"provider": "other", "name": "large", "ctx_length": 100}, END, "too small"),
        ({"provider": "other", "name": "large"}, Reply(status=400, error="no credit"), "no credit"),
    ],
)
def test_a_preset_that_cannot_help_is_named_and_the_turn_stops_as_it_would_have(both, large, reply, words):
    both.set_presets(**({"Large": large} if large else {}))
    run = both.run(playing(FAILING, [reply] * 9), result=results)
    assert len(run.tools) == 4 and "failed 4 times" in run.final and run.error == ""
    assert sum(words in warning for warning in run.shown("warning")) == 1


def test_a_key_goes_only_to_its_own_address(both):
    other = Provider()
    try:
        other.script = Script()
        large = {"provider": "other", "name": "large", "api_base": f"{other.url}/v1"}
        both.set_presets({"api_key": "default-key"}, Large=large)
        run = both.run([REFUSED] * 3)
    finally:
        other.shutdown()
    assert (run.script.keys, other.script.keys) == ({"Bearer default-key"}, {"Bearer none"}) and run.final == "END"


def test_in_a_subordinate(both):
    run = both.run(playing([call("call_subordinate", message="go", reset=True), *[REFUSED] * 3], []))
    assert (models(run), run.final) == ("ssssLs", "END")


def test_in_responses_mode(responses_host):
    responses_host.set_presets(Large={"provider": "other", "name": "gpt-4.1", "kwargs": {"a0_api_mode": "responses"}})
    responses_host.configure(hand_over={"preset": "Large", "steps": 2})
    run = responses_host.run(playing([shell("first"), *[REFUSED] * 3], work(2)), result=results)
    assert (models(run), run.final) == ("ssssLLs", "END")
    taking_over, back = run.script.requests[4], run.script.requests[6]
    assert not taking_over.get("previous_response_id") and not back.get("previous_response_id")
    assert "step 1" in json.dumps(back)


@pytest.mark.parametrize(("large", "end"), [([], "handed_over"), ([REFUSED] * 20, "stopped")])
def test_the_turn_is_charged_to_the_model_that_got_stuck(both, large, end):
    both.run(playing([REFUSED] * 20, large))
    turns = {row["model"].rpartition("/")[2]: row["turns"] for row in both.call(".admin.statistics:stats")["models"]}
    assert [name for name, count in turns["chat"].items() if count] == [end]
    assert not any(turns["large"].values())


def test_health_reports_no_trouble_after_a_hand_over(both):
    both.reload()
    both.run(playing([REFUSED] * 3, work(1)), result=results)
    assert [each for each in both.call(".admin.health_report:health_report")["reaches"] if each["held"] is False] == []
