"""Each rule of progress, just under and at its limits."""

import pytest
from misformat_guard.core.calls import stock
from misformat_guard.core.loops.progress import RULES, Attempt, Kind, Limit
from misformat_guard.core.loops.repeated_calls import Tracker, result_digest


def step(call, result, **flags):
    return Attempt("tool", f"call {call}", f"result {result}", **flags)


OLD = [0, 1, 2, 3, 4]
# For each rule: the steps before the stretch, and its step number n.
STRETCHES = {
    Kind.BUSY: ([], lambda n: step(n, n, busy=True)),
    Kind.ONE_ERROR: ([], lambda n: step(n, "error", failed=True)),
    Kind.OLD_CALLS: ([step(n, n) for n in OLD], lambda n: step(n * n % 5, n * n % 5)),
    Kind.NOTHING_NEW: ([step("a", 0), step("b", 1)], lambda n: step(n, n % 2)),
    Kind.FAILING_EDITS: ([], lambda n: step(n, "not found", failed=True, edits=True)),
    Kind.POLLING: ([step("a", 0, polls=True)], lambda n: step(n, 0, polls=True)),
}


def verdicts(steps):
    tracker = Tracker()
    return [tracker.add(each, Limit(2, 4)) for each in steps]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.kind)
def test_one_warning_at_the_first_limit_and_a_stop_at_the_second(rule):
    before, nth = STRETCHES[rule.kind]
    found = verdicts([*before, *map(nth, range(rule.limit.stop))])[len(before) :]
    assert [number for number, repeat in enumerate(found, 1) if repeat and repeat.first_warning] == [rule.limit.warn]
    assert [(number, repeat.kind) for number, repeat in enumerate(found, 1) if repeat and repeat.stop] == [
        (rule.limit.stop, rule.kind)
    ]


@pytest.mark.parametrize(
    "nth",
    [
        lambda n: step(n, "", silent=True),
        lambda n: step(n, "written", edits=True),
        lambda n: step(n, "written", edits=True) if n % 2 else step("test", "fails", failed=True),
        lambda n: step("next page", n),
        lambda n: step("tail", n, polls=True) if n % 2 else step("ls", "same"),
        lambda n: step("poll", n, polls=True) if n % 2 else step(n, "busy", busy=True),
    ],
    ids=["silent commands", "writes", "edit and test", "paging", "a job that moves", "a busy terminal that moves"],
)
def test_honest_work(nth):
    assert not any(verdicts(map(nth, range(200))))


def test_a_second_stretch_gets_a_warning_of_its_own():
    stretch = [step(n, "error", failed=True) for n in range(8)]
    found = verdicts([*stretch[:4], step("new", "news"), *stretch[4:]])
    assert [number for number, repeat in enumerate(found) if repeat and repeat.first_warning] == [3, 8]


@pytest.mark.parametrize("form", ["0 rows, took {} ms", "attempt {}: no change", "12:00:{}0 idle"])
def test_a_clock_or_a_count_of_tries_is_no_news(form):
    assert result_digest("tool", form.format(1), False) == result_digest("tool", form.format(2), False)
    assert result_digest("tool", "1 rows", False) != result_digest("tool", "2 rows", False)


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        *((code, True) for code in ("tail -n 20 out.txt", "cd /x && cat build.log | grep -c ok", "ps aux | grep make")),
        *((code, True) for code in ("docker compose logs web 2>&1", "curl -s localhost/health", "systemctl status x")),
        *((code, False) for code in ("cat notes.txt", "make | tail", "cat > a.log <<E", "tail a.log; rm a.log", "ls")),
    ],
)
def test_reading_a_log_or_a_status(code, reads):
    assert stock.reads_log_or_status("code_execution_tool", {"code": code}) == reads
