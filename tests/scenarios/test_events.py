"""What the dashboard and the chat say of a call, beside what became of it."""

import json

import pytest
from harness.host import until
from harness.provider import Reply
from misformat_guard.core.verdict import Cause
from replies import CUT, LOOPING_FILE, LS, REFUSED, answer, call, raw_shell, shell, write

LOOPING = write(LOOPING_FILE)


@pytest.fixture
def fresh(plain_host):
    plain_host.call(".admin.statistics:reset")
    return plain_host


def stats(host):
    return host.call(".admin.statistics:stats")


def events(host, *fields):
    return [tuple(event[field] for field in fields) for event in reversed(stats(host)["events"])]


def test_a_blocked_call_is_shown_as_blocked_however_it_was_read(fresh):
    fresh.configure(degeneracy={"mode": "refuse"}, report_unfinished=False)
    run = fresh.run([LS + "}", LOOPING + "}", shell("pwd"), LOOPING, shell("id"), shell("id")])
    assert events(fresh, "outcome", "fate", "tool", "chat") == [
        ("repaired", "ran", "code_execution_tool", run.chat),
        ("repaired", "blocked", "text_editor", run.chat),
        ("clean", "blocked", "text_editor", run.chat),
        ("clean", "blocked", "code_execution_tool", run.chat),
    ]
    assert "repeats one line 60 times" in events(fresh, "note")[2][0]
    assert stats(fresh)["counters"]["blocked_calls_total"] == 3


def test_stops_budgets_questions_and_continuations_are_events(fresh):
    chats = [fresh.run([shell("make", f"Try {n}") for n in range(9)], result="Error: no").chat] * 2
    whole = write("".join(f"line {n} of the menu\n" for n in range(20)))
    chats.append(fresh.run([Reply(whole[:320], finish="length"), whole]).chat)
    chats.append(fresh.run([LOOPING]).chat)
    fresh.configure(budget={"max_requests": 1})
    chats.append(fresh.run([LS]).chat)
    fresh.configure(give_up_after=1)
    chats.append(fresh.run([REFUSED]).chat)
    kinds, outcomes, linked = zip(
        *(e for e in events(fresh, "kind", "outcome", "chat") if e[0] not in ("reply", "not_done")), strict=True
    )
    assert kinds == ("loop", "loop", "continuation", "question", "budget", "give_up") and list(linked) == chats
    assert outcomes == ("warned", "stopped", "continued", "nobody", "stopped", "stopped")


def test_faults_cost_requests_and_a_repair_costs_none(fresh):
    fresh.run([LS + "}"])
    assert stats(fresh)["costs"] == {"extra_requests": 0, "extra_tokens": 0}
    run = fresh.run([REFUSED, CUT, "No.", LS])
    [model] = stats(fresh)["models"]
    assert model["extra_requests"] == run.asked - 2 + len(run.script.utility_requests) >= 3
    assert model["extra_tokens"] > 100


def test_a_text_that_is_a_secret_elsewhere_or_later_is_masked(own_host):
    host = own_host()
    for project, value in (("shop", "shop-pin-4711"), ("farm", "farm-pin-0815")):
        host.write(f"usr/projects/{project}/.a0proj/secrets.env", f"PIN='{value}'\n")
    text = "use shop-pin-4711, farm-pin-0815 and token-told-later"
    host.run([shell(text) + "}", write(f"{text}\n" * 40)])
    stats(host)
    assert not any(b"-pin-" in file.read_bytes() for file in host.plugin.glob("stats/**/*.*"))
    host.write("usr/secrets.env", "LATER='token-told-later'\n")
    host.kill()
    host.start()
    shown = json.dumps([stats(host), host.call(".admin.loop_check:degeneracy_command", "last", "")])
    assert "secret(LATER)" in shown and "-pin-" not in shown and "told-later" not in shown


def test_every_line_of_ours_has_its_outcome_in_sixty_plain_characters(fresh):
    assert max(len(f"Reply not run: {cause.phrase}") for cause in Cause) <= 60
    fresh.configure(indent="wide", degeneracy={"max_rounds": 1}, budget={"max_requests": 9})
    misfit = call("code_execution_tool", runtime="terminal")
    run = fresh.run(
        [misfit, LOOPING, *(shell("make", f"Try {n}") for n in range(3)), *map(shell, "abcd")], result="Error"
    )
    lines = [item for item in run.log if item["type"] in ("warning", "info")]
    assert {item["heading"].partition(":")[0] for item in lines} == {
        *("Misformat Guard", "Long session", "Reply not run", "Not run", "No progress", "Budget nearly spent")
    }
    assert all(len(item["heading"]) <= 60 and "`" not in item["heading"] + item["content"] for item in lines)


def test_a_step_keeps_its_corrected_fields(host):
    step = host.run([raw_shell('echo "a", "b"')], chunk=16).steps[0]
    assert step["kvps"]["tool_args"]["code"] == 'echo "a", "b"' and "step" not in step["kvps"]


def drawn(host, chat):
    return [item for item in host.do("log", chat=chat) if item["type"] == "response" and "menu" in item["content"]]


def test_a_withdrawn_answer_keeps_its_id_and_type(real_host):
    real_host.configure(continue_cut_off=0)
    chat = real_host.begin([Reply("The menu has nine dishes, and you can delete all of the", pace=0.3)], chunk=6)
    [bubble] = until(lambda: drawn(real_host, chat))
    [withdrawn] = real_host.finish(chat).withdrawn
    assert [withdrawn[key] for key in ("no", "id", "type", "content")] == [bubble["no"], bubble["id"], "response", ""]


@pytest.mark.parametrize("ending", ["", f"\n{LS}", f"\n{answer('Rye.')}"], ids=["plain", "a call", "an answer"])
def test_plain_text_is_shown_as_it_comes_and_goes_if_a_call_follows(real_host, ending):
    real_host.configure(text_around_call="run")
    text = "The menu has nine dishes. Three of them are soups."
    chat = real_host.begin([Reply(text + ending, pace=0.2)], chunk=5)
    assert text.startswith(until(lambda: drawn(real_host, chat))[0]["content"])
    run = real_host.finish(chat)
    assert run.shown("response")[-1:] == ["END" if LS in ending else "Rye." if ending else text]
    assert len(run.shown("response")) == 1


def test_an_interrupted_answer_is_withdrawn(real_host):
    chat = real_host.begin([Reply(answer("The menu has nine dishes. " * 4), pace=0.2)], chunk=30)
    until(lambda: drawn(real_host, chat))
    real_host.do("send", chat=chat, message="Stop")
    assert real_host.finish(chat).shown("response") == ["END"]


def test_the_doctor_that_later_hosts_bundle_is_no_rival(running_hosts):
    host = running_hosts("standin-late")
    host.write("usr/plugins/_context_doctor/plugin.yaml", "")
    assert host.call(".admin.health_report:health_report")["other_repair_plugins"] == []
