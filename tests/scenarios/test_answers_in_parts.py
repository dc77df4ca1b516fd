"""An answer that was cut off, where no prefill can continue it: every part is shown, and none is joined."""

import json

import pytest
from harness.provider import Reply
from replies import answer

FILLER = "".join(f"Bed {n} holds {n * 7} plants. " for n in range(200))
START = f"{FILLER}The cache was stale, so I cleared it. You can safely delete the old"
MIDDLE = f"{FILLER.upper()}files of last year, which nobody has opened since, and all of the"
REST = "logs, but not the new ones. They are still open in the server, which would lose all that it writes after that."
MARK = "*[The answer broke off here."


def cut(text):
    return Reply(answer(f"{text}@").partition("@")[0], finish="length")


def parts(run):
    return [part for part in run.final.split("\n\n") if not part.startswith(MARK)]


@pytest.fixture
def hosts(real_pair):
    """The host's /oauth/ routes lead to a provider, of which nothing says that it takes a prefill."""
    for host in real_pair:
        host.set_presets({"api_base": f"{host.provider.url}/oauth/v1"})
    yield real_pair
    real_pair[0].restore_presets()


@pytest.mark.parametrize("rest", [REST, answer(REST), f'{REST}"}}}}'], ids=["plain", "a call", "closes the call"])
@pytest.mark.parametrize("start", [Reply(START, finish="length"), cut(START)], ids=["plain", "json"])
def test_the_rest_is_shown_after_the_start_with_a_mark_between(hosts, start, rest):
    bare, guarded = (host.run([start, rest]) for host in hosts)
    assert not (START in bare.final and REST in bare.final)
    assert parts(guarded) == [START, REST]
    assert guarded.final.count(MARK) == 1
    assert guarded.shown("response") == [guarded.final]


def test_text_that_overlaps_is_not_taken_away(hosts):
    run = hosts[1].run([cut(START), answer(f"delete the old {REST}")])
    assert parts(run) == [START, f"delete the old {REST}"]
    assert START[-20:] in json.dumps(run.script.requests[1])


@pytest.mark.parametrize("middle", [cut(MIDDLE), Reply(MIDDLE, finish="length")], ids=["json", "plain"])
def test_an_answer_that_was_cut_twice_has_three_parts(hosts, middle):
    run = hosts[1].run([cut(START), middle, answer(REST)])
    assert parts(run) == [START, MIDDLE, REST]
    assert run.final.count(MARK) == 2


def test_an_answer_that_is_always_cut_is_marked_as_incomplete(hosts):
    run = hosts[1].run(
        lambda number, body: cut(
            f"{FILLER[number * 9 :]} Part {number} of it says that {'abcdefghijkl'[number] * 9} is"
        )
    )
    assert "incomplete" in run.final
    assert [number for number in range(run.asked) if f"Part {number} of it" not in run.final] == []


def test_a_rest_that_comes_only_after_a_refusal_is_kept_too(plain_host):
    plain_host.configure(continue_cut_off=0)
    assert parts(plain_host.run([cut(START), REST])) == [START, REST]


def test_an_answer_that_starts_over_stands_alone(plain_host):
    assert plain_host.run([Reply(START, finish="length"), f"{START} {REST}"]).final == f"{START} {REST}"
