"""A future host that has dropped a hook, or renamed something that the plugin uses."""

import contextlib
import re
import shutil

import pytest
from harness.checkout import REPO
from harness.host import Host
from replies import LS, LS_CALL, REFUSED, shell

HOOKS = "usr/plugins/misformat_guard/extensions/python"
FUNCTIONS = f"{HOOKS}/_functions/agent/Agent"
FENCED = f"```json\n{LS}\n```"
SCRIPTS = ([LS, shell("pwd")], [FENCED, LS], [REFUSED] * 30, ["Nine."], [LS] * 30)


@pytest.fixture
def changed_host(tmp_path):
    with contextlib.closing(Host(tmp_path, real=False)) as host:
        yield host


def restart(host):
    host.kill()
    host.start()


def rename(host, name):
    for file in (*host.root.glob("*.py"), *host.root.glob("helpers/*.py"), *host.root.glob("extensions/**/*.py")):
        file.write_text(file.read_text().replace(name, f"{name}_renamed"))
    restart(host)


def notified(host):
    return [told for told in host.call("helpers.notification:SENT.copy") if "stepped aside" in told]


def outcomes(host):
    return [
        (run.tools, run.final, run.error.partition(":")[2], run.asked, run.history) for run in map(host.run, SCRIPTS)
    ]


ESSENTIAL = """params_temporary params_persistent last_user_message read_prompt handle_intervention last_response
hist_add_ai_response handle_response_stream current_tool from_chat DATA_NAME_SUPERIOR DATA_NAME_CTX_WINDOW
DATA_NAME_RESPONSES_TOOL_NAME_MAP ResponseFunctionCall HandledException PrintStyle"""


@pytest.mark.parametrize("name", ESSENTIAL.split())
def test_without_something_essential_the_host_behaves_as_if_bare(changed_host, running_hosts, name):
    rename(changed_host, name)
    assert outcomes(changed_host) == outcomes(running_hosts("standin-bare"))
    [told] = notified(changed_host)
    assert told.startswith("Misformat Guard has stepped aside from all of its work")


def test_without_the_hook_before_a_request_the_host_behaves_as_if_bare(changed_host, running_hosts):
    shutil.rmtree(changed_host.root / FUNCTIONS / "call_chat_model_turn/start")
    assert outcomes(changed_host) == outcomes(running_hosts("standin-bare"))
    assert ["only watches" in told for told in notified(changed_host)].count(True) == 1 == len(notified(changed_host))


FOLDERS = {
    "reply": f"{FUNCTIONS}/call_chat_model_turn/end",
    "model": f"{HOOKS}/chat_model_call_before",
    "dispatch": f"{FUNCTIONS}/process_tools",
    "tool": f"{HOOKS}/tool_execute_before",
}


def assert_the_rest_works(host):
    for _ in range(2):
        run = host.run([FENCED, shell("pwd")])
        assert (run.tools[0], len(run.tools), run.final) == (LS_CALL, 2, "END")
    assert host.run([REFUSED] * 30).asked <= 10


@pytest.mark.parametrize("hook", FOLDERS)
def test_without_another_hook_only_its_feature_goes(changed_host, hook):
    shutil.rmtree(changed_host.root / FOLDERS[hook])
    assert_the_rest_works(changed_host)
    [told] = notified(changed_host)
    assert f"{hook} hook" in told and changed_host.call(".store.health:snapshot")["errors"][0]["place"] == hook


@pytest.mark.parametrize(("name", "feature"), [("thinking_pairs", "think tags"), ("unified_turn", "stream to its end")])
def test_without_another_internal_only_its_feature_goes(changed_host, name, feature):
    rename(changed_host, name)
    assert_the_rest_works(changed_host)
    assert sum(feature in told for told in notified(changed_host)) == 1
    reaches = changed_host.call(".admin.health_report:health_report")["reaches"]
    assert [reach["held"] for reach in reaches if feature in reach["purpose"]] == [False]


def test_replaying_history_is_needed_only_for_a_responses_provider(tmp_path):
    pytest.importorskip("json_repair")
    for responses in (False, True):
        with contextlib.closing(Host(tmp_path / str(responses), real=False, late=True, responses=responses)) as host:
            rename(host, "_clear_responses_pending_state")
            assert [host.run([FENCED]).tools for _ in range(2)] == [[LS_CALL]] * 2
            assert ["only watches" in told for told in notified(host)] == [True] * responses


def test_a_host_that_has_not_changed_hears_nothing(changed_host):
    outcomes(changed_host)
    assert notified(changed_host) == []


def test_the_hosts_internals_are_used_in_one_file():
    private = re.compile(
        r"DATA_NAME_|params_temporary|params_persistent|current_tool|\.unified_turn|f_locals|\.history\.[co]"
    )
    users = {file.name for file in (REPO / "helpers").rglob("*.py") if private.search(file.read_text("utf-8"))}
    assert users == {"internals.py"}


def test_broken_defaults_are_announced_once_and_a_corrected_file_works_at_once(own_host):
    host = own_host()
    sound = (file := host.plugin / "default_config.yaml").read_text()
    file.write_text(f"{sound}\nenabled: [")
    host.call("helpers.modules:purge_namespace", "usr.plugins")
    assert [host.run([LS]).tools for _ in range(2)] == [[LS_CALL]] * 2
    [said] = host.call("test_callers:notifications")
    assert "default_config.yaml is not valid YAML at line" in said
    file.write_text(sound)
    assert host.run([f"```json\n{LS}\n```"]).tools == [LS_CALL]
