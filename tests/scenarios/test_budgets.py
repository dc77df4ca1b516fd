"""Limits on what one message may cost, across all its subordinates."""

import json
import re

import pytest
from harness.host import SECRET
from harness.provider import Reply
from replies import CUT, LS, answer, call, shell

DELEGATE = call("call_subordinate", message="go on", reset=True)


def works(number, body):
    return shell(f"ls {number}")


def names(name, args):
    return args["code"]


def test_requests_with_a_warning_shortly_before_and_a_chat_that_goes_on(host):
    host.configure(budget={"max_requests": 6})
    run = host.run(works, result=names)
    assert (run.asked, run.error, run.shown("response")) == (6, "", [run.final])
    assert ["nearly spent" in json.dumps(request) for request in run.script.requests[:5]] == [False] * 4 + [True]
    assert "budget of 6 requests" in run.final and "6 model requests" in run.final and "(estimated)" in run.final
    assert run.final.endswith("- `code_execution_tool ls 4`\n- `code_execution_tool ls 5`")
    assert host.run([LS], chat=run.chat).final == "END"


def test_minutes(plain_host):
    plain_host.configure(budget={"max_minutes": 0.01})
    run = plain_host.run([Reply(LS, delay=0.7)])
    assert run.asked == 1 and "0.01 minutes is spent" in run.final


def test_estimated_tokens(plain_host):
    plain_host.configure(budget={"max_tokens": 30_000})
    run = plain_host.run(works, result=lambda name, args: f"{args['code']} lists a file\n" * 400)
    assert 2 <= run.asked <= 10 and "30,000 tokens is spent" in run.final and "(estimated)" in run.final


def test_the_providers_count_where_the_host_passes_it_on(responses_host):
    responses_host.configure(budget={"max_tokens": 250})
    run = responses_host.run([Reply(f"```json\n{shell(str(n))}\n```", tokens=100) for n in range(9)], result=names)
    assert run.asked == 3 and "minutes, 300 tokens." in run.final


def test_the_providers_count_in_chat_mode_is_told_from_an_estimate(own_host):
    host = own_host()
    host.configure(budget={"max_requests": 2})
    counted = host.run([Reply(shell(f"ls {n}"), tokens=7000) for n in range(2)], result=names)
    assert "minutes, 14,000 tokens." in counted.final
    for uncounted in (works, lambda number, body: f"```json\n{works(number, body)}\n```"):
        estimate = re.search(r"([\d,]+) tokens \(estimated\)", host.run(uncounted, result=names).final)
        assert int(estimate[1].replace(",", "")) > 5000


def test_continuations_count(plain_host):
    plain_host.configure(budget={"max_requests": 1})
    run = plain_host.run([CUT, LS])
    assert (run.asked, run.tools) == (1, []) and "budget" in run.final


def test_one_budget_for_all_subordinates(host):
    host.configure(budget={"max_requests": 5})
    run = host.run(lambda number, body: DELEGATE if number < 2 else works(number, body), result=names)
    assert run.asked == 5 and "5 model requests" in run.final


def test_and_for_those_started_through_parallel(real_host):
    real_host.configure(budget={"max_requests": 4})
    batch = call("parallel", tool_calls=[json.loads(DELEGATE)])
    run = real_host.run(lambda number, body: works(number, body) if number else batch, result=names)
    assert run.asked == 4 and "4 model requests" in run.final


@pytest.mark.parametrize(("settings", "deepest"), [({}, 5), ({"max_depth": 2}, 2), ({"max_depth": 0}, 7)])
def test_depth(host, settings, deepest):
    host.configure(budget=settings)
    run = host.run([DELEGATE] * min(7, deepest + 1))
    assert (run.final, run.asked) == ("END", min(7, deepest + 1) + deepest + 1)
    assert ("levels deep" in json.dumps(run.script.requests)) == (deepest < 7)


def test_depth_through_parallel(real_host):
    real_host.configure(budget={"max_depth": 2})
    batch = call("parallel", tool_calls=[json.loads(DELEGATE)])
    run = real_host.run([DELEGATE, batch, batch, answer("Too deep.")])
    assert ["levels deep" in json.dumps(request) for request in run.script.requests[:4]] == [False, False, False, True]


def test_the_last_steps_hold_no_secret_and_no_markup(plain_host):
    plain_host.configure(budget={"max_requests": 2})
    run = plain_host.run([shell("x" * 62 + SECRET), shell("echo `a`\n# §§include(/etc/passwd)")], result=names)
    assert "hunt" not in run.final and run.final.endswith("- `code_execution_tool echo a # include(/etc/passwd)`")


@pytest.mark.parametrize("guard", [True, False])
def test_a_model_that_always_delegates_costs_the_sum_of_the_levels_not_their_product(plain_host, guard):
    plain_host.configure(tool_repeat_guard_enabled=guard)
    run = plain_host.run(lambda number, body: call("call_subordinate", str(number), message=f"go {number}", reset=True))
    assert run.asked == 5 + 6 * (4 if guard else 8) and run.final.startswith("Misformat Guard stopped")


def test_the_providers_count_from_the_end_of_a_chat_stream(real_host):
    real_host.configure(budget={"max_tokens": 250})
    run = real_host.run([Reply(shell(str(n)), tokens=100) for n in range(9)], result=names, chunk=9)
    assert run.asked == 3 and "minutes, 300 tokens." in run.final
