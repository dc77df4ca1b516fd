"""Under `watch_only` the host does exactly what it does without the plugin."""

import json
import re

import honest_runs
import pytest
from harness.provider import Reply
from replies import CUT, LOOPING_FILE, LS, REFUSED, YAML_LS, call, load, raw_shell, shell, write

_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.+-]+|resp_\d+|chats/\w+")
FAULTS = {
    "quotes": [raw_shell('echo "a", "b"')],
    "fence": [f"```json\n{LS}\n```"] * 3,
    "cut": [Reply(CUT, finish="length")],
    "yaml": [YAML_LS],
    "two calls": [LS + shell("pwd")],
    "no tool": [REFUSED] * 9,
    "unknown tool": [call("no_such_tool", n=n) for n in range(2)],
    "failing": [shell("make", str(n)) for n in range(6)],
    "resent": [shell("make")] * 6,
    "looping file": [write(LOOPING_FILE)],
    "runaway": [LOOPING_FILE],
    "plain": ["I'll create the file now."],
    "native": [Reply(native=("text_editor", {"action": "write", "path": "a", "contents": "b"}))],
}


def everything(host, run):
    """But for clocks, ids and the scratch folder."""
    log = [
        (item["type"], item["heading"], item["content"], item["kvps"]) for item in run.log if item["type"] != "error"
    ]
    seen = [run.script.requests, run.script.utility_requests, run.tools, run.whole_final, run.error, run.history, log]
    return _CLOCK.sub("", json.dumps(seen, indent=1).replace(str(host.root), ""))


def assert_alike(hosts, play, **settings):
    hosts[1].configure(**{"watch_only": True, **settings})
    bare, watched = (everything(host, play(host)) for host in hosts)
    assert watched == bare


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(n, marks=pytest.mark.fuzz) for n in range(6, 100))])
def test_honest_work(standin_pair, seed):
    assert_alike(standin_pair, honest_runs.generate(seed).play)


def test_every_case(standin_pair):
    for case in load("field.jsonl"):
        assert_alike(standin_pair, lambda host, case=case: host.run([case["text"]], chunk=7))


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_on_the_real_host(real_pair, fault):
    settings = {"budget": {"max_requests": 2}, "degeneracy": {"max_rounds": 1}, "indent": "bad"}
    assert_alike(real_pair, lambda host: host.run(FAULTS[fault], result="Error: no", chunk=40), **settings)


@pytest.mark.parametrize("fault", ["quotes", "unknown tool"])
def test_switched_off_it_equals_the_bare_host_too(real_pair, fault):
    assert_alike(real_pair, lambda host: host.run(FAULTS[fault]), enabled=False, watch_only=False)


def test_our_tools_are_not_offered_to_a_responses_provider(responses_host):
    offered = []
    for watch_only in (False, True):
        responses_host.configure(watch_only=watch_only)
        offered.append("misformat_diagnose" in json.dumps(responses_host.run([]).script.requests))
    assert offered == [True, False]


def test_the_ledger_says_what_would_have_happened_and_the_chat_keeps_nothing(plain_host):
    plain_host.configure(watch_only=True)
    plain_host.call(".admin.statistics:reset")
    replies = [f"```json\n{LS}\n```", write(LOOPING_FILE), *(shell("make", str(n)) for n in range(6)), CUT]
    run = plain_host.run(replies, result="Error: no")
    stats = plain_host.call(".admin.statistics:stats")
    seen = [(event["fate"] or event["outcome"], event["watched"]) for event in reversed(stats["events"])]
    assert seen == [(what, True) for what in ("repaired", "blocked", "warned", "stopped", "refused")]
    counted = {name.removesuffix("_total"): count for name, count in stats["counters"].items() if count}
    assert counted == {"watched_blocks": 1, "watched_stops": 1}
    assert (sum(stats["outcomes"].values()), sum(stats["turns"].values()), stats["hours"]) == (0, 0, [])
    assert (stats["watched"]["outcomes"]["repaired"], stats["watched"]["turns"]["stopped"]) == (1, 1)
    assert stats["costs"]["extra_requests"] == 0 and len(run.tools) == 7
    assert not plain_host.real or "misformat_guard" not in plain_host.do("save", chat=run.chat)
