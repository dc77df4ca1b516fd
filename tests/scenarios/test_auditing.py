"""The audit on chats that the real host has saved."""

import json

from harness.host import until
from harness.provider import Reply
from misformat_guard.cli import main
from replies import CUT, LS, REFUSED, answer, call, raw_shell, shell
from saved_chats import BARE_HOST, NUDGE

FAILING = [shell("make", f"Try {n}") for n in range(9)]


def audited(host, chat, tmp_path, capsys):
    exported = tmp_path / "exported.json"
    exported.write_text(host.do("save", chat=chat))
    found = []
    for path in (exported, host.root / "usr/chats" / chat):
        assert main(["audit", str(path), "--json"]) == 0
        found.append(json.loads(capsys.readouterr().out) | {"worst_chats": None})
    assert found[0] == found[1]
    return found[0]


def test_a_chat_from_a_host_without_the_plugin(own_host, tmp_path, capsys):
    host = own_host(plugin=None)
    chat = host.run([LS, raw_shell('echo "a", "b"')]).chat
    for replies in ([CUT], ["The bread is rye, as you guessed."], [f"```json\n{LS}\n```", answer("Done.")]):
        host.run(replies, chat=chat)
    host.run(FAILING, chat=chat, result="bash: make: command not found")
    found = audited(host, chat, tmp_path, capsys)
    assert found["outcomes"] == {"clean": 12, "repaired": 2, "refused": 1, "answered": 1}
    assert (found["turns"], found["turns_died"], found["loops"], found["steps_saved"]) == (5, 3, 1, 6)
    assert found["tasks"]["affected"] == {"carried": 3, "asked": 1, "stopped": 0}
    assert found["tasks"]["clean"] == {"carried": 0, "asked": 0, "stopped": 1}


def test_a_nudge_and_a_subordinates_plain_text_belong_to_their_task(own_host, tmp_path, capsys):
    host = own_host(plugin=None)
    assert NUDGE.strip() in (host.root / "prompts/fw.msg_nudge.md").read_text()
    chat = host.run([CUT]).chat
    delegate = call("call_subordinate", message="Look.", reset=True)
    host.run([delegate, "The bread is rye, as you guessed.", answer("Done.")], chat=chat, message=NUDGE)
    found = audited(host, chat, tmp_path, capsys)
    assert (found["tasks"]["total"], found["tasks"]["endings"]["answered"], found["turns_died"]) == (1, 1, 1)
    assert (found["replies"], found["outcomes"]["answered"], found["outside_tasks"]) == (4, 1, 0)


def test_a_chat_that_the_plugin_guarded(real_host, tmp_path, capsys):
    chat = real_host.run([REFUSED, LS + "}", answer("Done.")]).chat
    real_host.run(FAILING, chat=chat, result="bash: make: command not found")
    found = audited(real_host, chat, tmp_path, capsys)
    assert found["outcomes"] == {"clean": 5, "repaired": 1, "refused": 1, "answered": 0}
    assert (found["turns_died"], found["loops"], found["steps_saved"]) == (0, 1, 0)


def test_a_providers_own_calls(responses_host, tmp_path, capsys):
    run = responses_host.run([Reply(native=("search_engine", {"query": "rye"})), answer("Rye.")])
    found = audited(responses_host, run.chat, tmp_path, capsys)
    assert (found["replies"], found["outcomes"]["clean"], found["turns_died"]) == (2, 2, 0)


def test_the_dashboards_audit_masks_secrets(real_host):
    real_host.write("usr/chats/hunter2-in-a-name/chat.json", "{")
    real_host.write("usr/projects/shop/.a0proj/secrets.env", "PIN='hunter2-in'\n")
    real_host.call(".admin.chat_audit:audit", "start")
    report = until(lambda: real_host.call(".admin.chat_audit:audit", "status")["report"])
    assert "§§secret(PIN)-a-name" in report["unreadable"][0]["file"] and "hunter2-in" not in json.dumps(report)


def test_the_model_of_the_bare_host_agrees_with_its_parser(real_host):
    for name, (reply, fate) in BARE_HOST.items():
        request = real_host.call("helpers.extract_tools:extract_tool_request", reply)
        assert (request is not None) == (fate in ("runs", "altered")), name
