"""The audit on chats that the real host has saved."""

import json

from harness.host import until
from harness.provider import Reply
from misformat_guard.cli import main
from replies import CUT, LS, LS_CALL, REFUSED, answer, call, editor, raw_shell, shell
from saved_chats import BARE_HOST, NUDGE
from terminal_jobs import shorten_waits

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


def test_every_figure_for_a_chat_on_the_real_terminal_and_editor(working_pair, tmp_path, capsys):
    host, done = shorten_waits(working_pair[0]), answer("Done.")
    (work := tmp_path / "work").mkdir()
    (work / "menu").write_text("soup\n")
    chat = host.run([shell(f"cd {work}; touch clean"), done]).chat
    for replies in (
        [raw_shell(r"echo 'a\d' > damaged"), done],
        [shell("touch comma").replace('comma"', 'comma",'), done],
        [f"```json\n{shell('touch fenced')}\n```", shell("touch fenced"), done],
        [raw_shell('echo "a", "b" > quotes')],
        [f"Noch einmal:\n{shell('touch narrated')}"],
        [shell("touch signed") + "\nBack soon!"],
        [editor(work / "menu", "patch", old_text="stew", new_text="rye"), done],
        [*(shell("./absent", f"Try {n}.") for n in range(6)), done],
        [shell("sleep 60"), shell("touch busy"), done],
        [call(LS_CALL[0], runtime="terminal", reset=True, code=f"cd {work}; PS1='└─# '"), shell("touch ended"), done],
    ):
        host.run(replies, chat=chat, chunk=0)
    found = audited(host, chat, tmp_path, capsys)
    host.do("remove", chat=chat)

    # The files show what the host really did.
    written = {file.name: file.read_text() for file in work.iterdir()}
    assert written == {"menu": "soup\n", "damaged": "a\n"} | dict.fromkeys(("clean", "comma", "fenced"), "")
    assert found.pop("tasks") == {
        "total": 11,
        "affected": {"carried": 3, "asked": 1, "stopped": 0},
        "clean": {"carried": 6, "asked": 0, "stopped": 1},
        "endings": {"answered": 8, "died": 3, "unfinished": 0},
        "clean_but_at_risk": 1,
        "answered_with_work_undone": 3,
        "answered_but_stopped": 1,
        "answered_stop_rules": {"failing": 1},
        "clean_asked_about": {},
    }
    assert found.pop("tools") == [
        {"tool": "code_execution_tool", "replies": 18, "clean": 12, "repaired": 5, "refused": 1},
        {"tool": "response", "replies": 8, "clean": 8, "repaired": 0, "refused": 0},
        {"tool": "text_editor", "replies": 1, "clean": 1, "repaired": 0, "refused": 0},
    ]
    assert {key: value for key, value in found.items() if value} == {
        **{"chats": 1, "chats_with_faults": 1, "turns": 11, "replies": 27, "turns_died": 3, "ran_damaged": 1},
        **{"swallowed_commands": 2, "swallowed_after_job_ended": 1, "narrated_calls": 1, "narrated_calls_asked": 1},
        **{"loops": 1, "loop_rules": {"failing": 1}, "steps_saved": 3},
        "bare_host": {"runs": 22, "at_risk": 1, "altered": 1, "dropped": 3},
        "outcomes": {"clean": 21, "repaired": 5, "answered": 0, "refused": 1},
        "fixes": dict.fromkeys(("lone_backslashes", "commas", "fence", "unescaped_quotes", "text_after_call"), 1),
        "causes": {"unclear_intent": 1},
    }
