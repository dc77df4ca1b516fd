"""Each rule of progress, just under and at its limits."""

import shlex

import pytest
from misformat_guard import defaults
from misformat_guard.core.loops.attempts import CallRules
from misformat_guard.core.loops.progress import Attempt, Kind, Limit
from misformat_guard.core.repeats import Tracker
from misformat_guard.core.verdict import Call
from misformat_guard.core.work import results
from misformat_guard.core.work.action import Action, Effect
from misformat_guard.core.work.journal import Author, Journal


def step(call, result, **flags):
    return Attempt("tool", f"call {call}", f"result {result}", **flags)


# For each rule: step number n of a run, and the steps that bring its warning and its stop.
RUNS = {
    Kind.FAILING: (lambda n: step("a", "error", failed=True), 2, 4),
    Kind.UNCHANGED: (lambda n: step("a", 0), 5, 7),
    Kind.CYCLE: (lambda n: step(n % 2, n % 2), 6, 8),
    Kind.NEVER_WAITS: (lambda n: step(n, n, busy=True), None, 120),
    Kind.ONE_ERROR: (lambda n: step(n, "error", failed=True), 4, 6),
    Kind.OLD_CALLS: (lambda n: step(n % 5, n % 5), 5 + 4, 5 + 6),
    Kind.NOTHING_NEW: (lambda n: step(n, n % 2, failed=True), 2 + 4, 2 + 6),
    Kind.FAILING_EDITS: (lambda n: step(n, "not found", failed=True, edits=True), 10, 20),
    Kind.POLLING: (lambda n: step("a", 0, polls=True), 60, 120),
    Kind.RISING: (lambda n: step(n, "3 commits", look="git log"), 1 + 4, 1 + 9),
    Kind.SAME_RESULT: (lambda n: step(n, "1 row"), 1 + 5, None),
}


def only_waits(code):
    runtime = "python" if "time.sleep" in code else "terminal"
    return Action(Call("code_execution_tool", {"runtime": runtime, "code": code})).effect == Effect.WAITS


def verdicts(steps):
    tracker = Tracker()
    return [tracker.add(each, Limit(2, 4)) for each in steps]


@pytest.mark.parametrize("kind", Kind)
def test_each_rule_is_the_one_that_warns_once_and_then_stops(kind):
    nth, warning, stop = RUNS[kind]
    found = [(number, each) for number, each in enumerate(verdicts(map(nth, range(stop or 300))), 1) if each]
    assert [(number, each.kind) for number, each in found if each.first_warning] == (
        [(warning, kind)] if warning else []
    )
    assert [(number, each.kind) for number, each in found if each.stop] == ([(stop, kind)] if stop else [])


def test_a_loop_after_an_honest_batch_is_still_warned_of():
    found = verdicts([*(step(n, "1 row") for n in range(9)), *[step("a", "1 row")] * 7])
    assert [each.kind for each in found if each and each.first_warning] == [Kind.SAME_RESULT, Kind.UNCHANGED]


def test_a_new_id_is_news_unless_the_call_failed():
    one, other = (f"ticket {n}b0c2a7e-1d2f-4c3b-9a8e-5f6d7c8b9a01" for n in (1, 2))
    assert results.digest(one, False) != results.digest(other, False)
    assert results.digest(one, True) == results.digest(other, True)


@pytest.mark.parametrize(
    ("code", "waits"),
    [
        *(
            (code, True)
            for code in ("sleep 5", "sleep 30 && tail -3 a.log", "sleep 2; ls out", "import time\ntime.sleep(9)")
        ),
        *((code, False) for code in ("python send_invoice.py; sleep 1", "sleep 1 & rm a", "sleep 1; echo $(./send)")),
        *(
            (code, False)
            for code in ("sleep 1; curl -X POST host/status", "sleep 1; echo a >> b", "send(); time.sleep(1)")
        ),
    ],
)
def test_a_sleep_beside_other_work_is_no_poll(code, waits):
    assert only_waits(code) == waits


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


@pytest.mark.parametrize("error", ["context not found:\n{}", "anchor not found: {}"])
def test_patches_that_keep_missing_are_stopped_although_the_editor_quotes_each(error):
    journal, rules, found = Journal(), CallRules.of(defaults.value), []
    for n in range(20):
        args = {"action": "patch", "path": "a.py", "patch_text": f"-a{n}"}
        entry = journal.begin(Call("text_editor", args), Author())
        journal.finish(entry, f"error patching a.py: {error.format(n)}", rules.error_patterns)
        found.append(rules.repeat_in(journal.entries))
    assert [each.kind for each in found if each and each.stop] == [Kind.FAILING_EDITS]


@pytest.mark.parametrize(
    ("result", "is_running"),
    [('{"state": "running"}', True), ('{"state":"QUEUED"}', True), ('{"note": "running is fun"}', False)],
)
def test_a_long_result_says_that_a_job_is_going_only_in_a_value(result, is_running):
    assert results.says_still_running(result + " " * 500) == is_running


def test_a_second_stretch_gets_a_warning_of_its_own():
    stretch = [step(n, "error", failed=True) for n in range(8)]
    found = verdicts([*stretch[:4], step("new", "news"), *stretch[4:]])
    assert [number for number, repeat in enumerate(found) if repeat and repeat.first_warning] == [3, 8]


@pytest.mark.parametrize("form", ["0 rows, took {} ms", "attempt {}: no change", "12:00:{}0 idle"])
def test_a_clock_or_a_count_of_tries_is_no_news(form):
    assert results.digest(form.format(1), False) == results.digest(form.format(2), False)
    assert results.digest("1 rows", False) != results.digest("2 rows", False)


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        *((code, True) for code in ("tail -n 20 out.txt", "cd /x && cat build.log | grep -c ok", "ps aux | grep make")),
        *((code, True) for code in ("docker compose logs web 2>&1", "curl -s localhost/health", "systemctl status x")),
        *((code, False) for code in ("cat notes.txt", "make | tail", "cat > a.log <<E", "tail a.log; rm a.log", "ls")),
    ],
)
def test_reading_a_log_or_a_status(code, reads):
    assert only_waits(code) == reads


def first_stop(nth, result, saved=""):
    journal, rules = Journal(), CallRules.of(defaults.value)
    for n in range(1, 40):
        code = nth.format(n)
        entry = journal.begin(Call("code_execution_tool", {"runtime": "terminal", "code": code}), Author())
        journal.finish(entry, result.format(n), (), status=0)
        entry.saved = saved.format(n)
        if (repeat := rules.repeat_in(journal.entries)) and repeat.stop:
            return repeat.kind
    return None


@pytest.mark.parametrize("result", ["three commits", ""])
@pytest.mark.parametrize(
    "nth",
    ["git log -{}", "git log --max-count={} | cat", "head -n {}0 a", "sed -n '{0}00,{0}99p' a", "git diff HEAD~{}"],
)
def test_a_look_in_which_only_a_count_rises_is_stopped(nth, result):
    assert first_stop(nth, result) == Kind.RISING


@pytest.mark.parametrize(
    ("nth", "result"),
    [
        ("convert {0}.png {0}.jpg", ""),
        ("./send --id {}", "The invoice is on its way."),
        ("grep error day-{}.txt", ""),
        ("sed -n '{0}00,{0}99p' a", "page {}"),
    ],
)
def test_a_numbered_batch_and_paging_go_on(nth, result):
    assert first_stop(nth, result) is None


@pytest.mark.parametrize(
    "nth",
    [
        "curl -s http://a.example/prices -o /srv/prices{}.html",
        "wget -qO /srv/{0}.html http://a.example/ && grep -c rye /srv/{0}.html",
        "curl -s http://a.example/ | python3 -c 'import sys; print(sys.stdin.read()[{0}00:{0}99])'",
    ],
)
def test_one_page_that_is_fetched_under_ever_new_numbers_is_stopped(nth):
    assert first_stop(nth, "", saved="one page") == Kind.RISING


@pytest.mark.parametrize(
    ("nth", "saved"),
    [
        ("curl -s http://a.example/random -o /srv/{}.jpg", "picture {}"),
        ("curl -s http://a.example/random -o /srv/{}.jpg", ""),
        ("curl -s http://a.example/{0}.html -o /srv/{0}.html", "one page"),
        ("curl -s -d seat=1 http://a.example/book -o /srv/{}.html", "one page"),
        ("cat template > /srv/{}.txt", "one page"),
    ],
)
def test_downloads_go_on_unless_they_are_known_to_bring_the_same(nth, saved):
    assert first_stop(nth, "", saved) is None


def test_files_may_be_read_again_after_other_work_but_not_round_and_round():
    reads = [step(f"cat {n}", f"file {n}", look=f"cat {n}") for n in range(8)]
    work = [each for n in range(3) for each in (step(f"make {n}", f"built {n}"), *reads)]
    assert not any(each and each.kind != Kind.SAME_RESULT for each in verdicts([*reads, *work]))
    assert any(each and each.stop for each in verdicts([*reads, *work, *reads]))


READS = [
    "import json\nwith open('a.json', 'r', encoding='utf-8') as f:\n    print(json.load(f).get('rye')[:5])",
    "from pathlib import Path\nfor each in Path('.').glob('*.md'):\n    print(each.name, each.stat().st_size)",
    "def show(name):\n    print(open(name).read().replace('a', 'b'))",
    "try:\n    print(open('a').read())\nexcept OSError as error:\n    print(error)",
    "import os.path as p\nprint(p.getsize('a'))",
]
MAY_CHANGE = [
    *(f"open('a', {mode})" for mode in ("'w'", "'r+'", "mode='a'", "chr(119)", "**{'mode': 'w'}")),
    *("open(*['a', 'w'])", "o = open\no('a', 'w')", "list(map(open, ['a'], ['w']))", "print(1"),
    *("import os\nos.remove('a')", "import os\nos.replace('a', 'b')", "from os import remove as get\nget('a')"),
    *("from os import *\nremove('a')", "from pathlib import Path\nPath('a').write_text('')", "import deploy"),
    *("from . import json", "exec('1')", "if 0:\n    eval = 1\neval('1')", "__import__('os')", "!rm a", "rm -rf"),
]


@pytest.mark.parametrize("form", ["runtime", "option", "here-document"])
@pytest.mark.parametrize("code", READS + MAY_CHANGE)
def test_python_only_reads_if_every_name_in_it_is_known_to(code, form):
    args = {
        "runtime": {"runtime": "python", "code": code},
        "option": {"runtime": "terminal", "code": f"python3 -c {shlex.quote(code)}"},
        "here-document": {"runtime": "terminal", "code": f"python - <<'E'\n{code}\nE"},
    }[form]
    assert Action(Call("code_execution_tool", args)).only_reads == (code in READS)


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("find . -name '*.md' -exec grep -c rye {} +", True),
        ("find . -exec grep -c rye {} + -exec rm {} +", False),
        ("python3 -c \"print('$CODE')\"", False),
        ("python3 -c 'print(1)' > a.txt", False),
        ("cat a.py | python3", False),
    ],
)
def test_a_command_that_runs_another(code, reads):
    assert Action(Call("code_execution_tool", {"runtime": "terminal", "code": code})).only_reads == reads


def test_python_that_looks_at_a_log_is_a_poll():
    code = "print(open('build.log').read()[-200:])"
    assert Action(Call("code_execution_tool", {"runtime": "python", "code": code})).effect == Effect.WAITS
