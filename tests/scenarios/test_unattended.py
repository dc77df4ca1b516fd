"""A stop is no success for the host's scheduler, external API and A2A worker."""

import pytest
from harness.provider import Script
from replies import call, shell

FAILING = [shell("make", str(n)) for n in range(9)]


def start(host, caller, *args, replies=FAILING):
    host.call("test_callers:notifications")
    host.provider.script = Script(replies, result="Error: no")
    return host.call(f"test_callers:{caller}", *args), host.call("test_callers:notifications")


@pytest.mark.parametrize(("recurs", "state"), [(True, "idle"), (False, "error")])
def test_a_task_fails_and_a_recurring_one_stays_due(real_host, recurs, state):
    task, [notification] = start(real_host, "scheduler", recurs)
    assert task["state"] == state and task["result"].startswith("ERROR: Misformat Guard stopped this turn: the same")
    assert "chore" in notification and "failed 4 times" in notification


def test_the_api_fails_with_valid_json(real_host):
    real_host.set_presets({"kwargs": {"a0_api_mode": "chat", "stop": ['"', "\n"]}})
    (status, body), [notification] = start(real_host, "external_api", replies=["{"] * 9)
    assert status == 500 and "stop sequence" in body["error"] and "&quot;" in notification


def test_a2a_fails(real_host):
    assert start(real_host, "a2a")[0] == "failed"


def test_with_the_setting_off_it_completes_and_still_notifies(real_host):
    real_host.configure(stop_is_failure=False)
    (status, body), notifications = start(real_host, "external_api")
    assert (status, len(notifications)) == (200, 1) and body["response"].startswith("Misformat Guard stopped")


def test_an_answer_is_a_success_also_after_a_subordinate_was_stopped(real_host):
    replies = [call("call_subordinate", message="go", reset=True), *FAILING[:4]]
    assert start(real_host, "a2a", replies=replies) == ("completed", [])


def test_a_persons_chat_gets_the_message_and_with_no_page_open_a_notification(real_host):
    real_host.call("test_callers:notifications")
    run = real_host.run(FAILING, result="Error: no")
    assert run.error == "" and run.final.startswith("Misformat Guard stopped") and "`hand_over.preset`" in run.final
    assert len(real_host.call("test_callers:notifications")) == 1 and "output limit" not in run.final
