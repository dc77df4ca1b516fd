"""How each model's turns are counted."""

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
