"""How each model's turns are counted, and that the totals, the table and the events agree."""

import pytest
from harness.provider import Reply
from replies import LS, REFUSED, answer, call, shell

DELEGATE = call("call_subordinate", message="go", reset=True)


def turns(host):
    [row] = host.call(".admin.statistics:stats")["models"]
    return [row["turns"][key] for key in ("answered", "answered_without_tool", "stopped")]


@pytest.mark.parametrize(
    ("replies", "counted"),
    [
        ([LS, answer("Done.")], [1, 0, 0]),
        ([REFUSED, LS, "It is done."], [1, 0, 0]),
        ([answer("Done.")], [0, 1, 0]),
        (["It is done."], [0, 1, 0]),
        ([REFUSED] * 8, [0, 0, 1]),
        ([shell("make", f"Try {n}") for n in range(5)], [0, 0, 1]),
    ],
)
def test_a_turn_counts_once(plain_host, replies, counted):
    plain_host.call(".admin.statistics:reset")
    plain_host.run(replies, result="Error: no")
    assert turns(plain_host) == counted


def test_a_subordinates_turn_is_one_of_its_own(real_host):
    real_host.call(".admin.statistics:reset")
    real_host.run([DELEGATE, answer("Nothing to do."), answer("Done.")])
    assert turns(real_host) == [1, 1, 0]


def test_a_providers_failure_is_not_held_against_the_model(real_host):
    real_host.call(".admin.statistics:reset")
    assert real_host.run(lambda number, body: Reply("", status=401) if number else LS).error
    assert turns(real_host) == [0, 0, 0]


@pytest.mark.parametrize("watch_only", [False, True])
def test_a_turn_that_the_hosts_breaker_ends_is_a_stop_with_an_event(real_host, watch_only):
    real_host.call(".admin.statistics:reset")
    real_host.configure(watch_only=watch_only)
    run = real_host.run([LS] * 6)
    stats = real_host.call(".admin.statistics:stats")
    [stop] = [event for event in stats["events"] if event["outcome"] == "stopped"]
    assert run.error and turns(real_host) == [0, 0, 1] and stats["turns"]["stopped"] == 1
    assert (stop["chat"], stop["watched"], stats["counters"]["host_stops_total"]) == (run.chat, False, 1)


def test_the_totals_the_table_and_the_events_add_up(plain_host):
    plain_host.call(".admin.statistics:reset")
    failing = [shell("make", f"Try {n}") for n in range(5)]
    for settings in ({}, {"watch_only": True}, {"budget": {"max_requests": 2}}):
        plain_host.configure(**settings)
        for replies in ([LS + "}", REFUSED, "It is done."], [LS] * 6, [REFUSED] * 8):
            plain_host.run(replies)
        plain_host.run(failing, result="Error: no")
    stats = plain_host.call(".admin.statistics:stats")
    own_stops = ("aborts", "repeat_stops", "budget_stops", "setup_stops", "host_stops")
    for sums, watched, stops, blocks in (
        (stats, False, own_stops, "blocked_calls"),
        (stats["watched"], True, ("watched_stops",), "watched_blocks"),
    ):
        models, events = sums["models"], [each for each in stats["events"] if each["watched"] == watched]
        assert sums["turns"]["stopped"] == sum(stats["counters"][f"{name}_total"] for name in stops) > 0
        for end, total in sums["turns"].items():
            assert total == sum(model["turns"][end] for model in models)
        assert sums["turns"]["stopped"] == sum(event["outcome"] == "stopped" for event in events)
        for outcome, total in sums["outcomes"].items():
            assert total == sum(model[outcome] for model in models)
            assert total == sum(hour["count"] for hour in sums["hours"] if hour["outcome"] == outcome)
        for outcome in ("repaired", "refused"):
            assert sums["outcomes"][outcome] == sum(event["outcome"] == outcome for event in events) > 0
        assert stats["counters"][f"{blocks}_total"] == sum(event["fate"] == "blocked" for event in events)
