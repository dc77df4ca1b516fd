import json
import re

import pytest
from misformat_guard import paths
from misformat_guard.admin.audit import bare_host, report
from misformat_guard.cli import main
from replies import CUT, LS, REFUSED, answer, call, raw_shell, shell, write
from saved_chats import BARE_HOST, BUSY, NUDGE, REPEAT, chat, history, item, logged, model, result, save, user, warning

DONE, FENCED, FAILED = answer("Done."), f"```json\n{LS}\n```", "bash: make: command not found"


@pytest.fixture
def audit(tmp_path, capsys):
    def run(*chats, path=tmp_path):
        for saved in chats:
            save(tmp_path, saved)
        assert main(["audit", str(path), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_each_reply_counts_once_and_the_greeting_not_at_all(audit):
    first = user(), model(LS), result(), model(FENCED), warning(), model(CUT), user(), model("It is rye.")
    found = audit(chat(*first, subordinate=[user(), model(LS), result(), model(DONE)]))
    assert (found["replies"], found["turns"]) == (6, 3)
    assert found["outcomes"] == {"clean": 3, "repaired": 1, "refused": 1, "answered": 1}
    assert (found["fixes"], found["causes"]) == ({"fence": 1}, {"cut_off": 1})
    assert found["tools"][0] == {"tool": "code_execution_tool", "replies": 4, "clean": 2, "repaired": 1, "refused": 1}


def test_a_log_without_ids_is_matched_by_text(audit):
    messages = user(), model(LS), result(), model(LS), result(), model(DONE)
    log = [logged(each) | {"id": None} for each in messages if each["ai"]]
    assert audit(chat(*messages, log=log))["replies"] == 3


def test_the_log_gives_what_history_has_lost(audit):
    mended, noted, long = model(shell('echo "a"')), model(LS), model(shell("x " * 9000))
    shortened = "{\n\n<< 3000 Characters hidden >>\n\n}"
    log = [
        logged(model(REFUSED)),
        logged(mended, raw_shell('echo "a"')),
        logged(noted, misformat_guard="code fence"),
        logged(long, shortened),
        logged(model(shortened)),
        logged(model(CUT), step="Writing code..."),
    ]
    found = audit(chat(user(), mended, result(), noted, result(), long, result(), log=log))
    assert (found["replies"], found["not_judged"]) == (4, 1)
    assert (found["fixes"], found["causes"]) == ({"unescaped_quotes": 1, "fence": 1}, {"no_tool_name": 1})


def test_a_providers_own_calls_are_judged_in_place_of_the_text_beside_them(audit):
    calls = [
        {"type": "function_call", "name": "search_engine", "arguments": text} for text in ('{"query": "rye"}', "{}")
    ]
    native = model("Looking.", metadata={"responses": {"output_items": calls}})
    found = audit(chat(user(), native, result(), log=[]))
    assert (found["outcomes"]["clean"], found["causes"], found["replies"]) == (1, {"missing_arguments": 1}, 2)


ENDINGS = {
    "an answer": ([model(DONE)], 0),
    "a call that is still running": ([model(LS)], 0),
    "a sentence before the call": ([model(f"I'll look.\n{LS}")], 1),
    "cut off": ([model(CUT)], 1),
    "plain text that was never shown": ([model("It is rye.")], 1),
    "the host's breaker": ([model(FENCED), warning(), model(FENCED + " "), warning()], 1),
    "the user interrupts": ([model(CUT), user(key="user_intervention"), model(DONE)], 0),
    "a fault, and then an answer": ([model(FENCED), warning(), model(DONE)], 0),
    "each of two turns": ([model(CUT), user(), model(CUT)], 2),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_turns_that_died(audit, ending):
    messages, died = ENDINGS[ending]
    assert audit(chat(user(), *messages))["turns_died"] == died


def test_a_plain_answer_that_was_shown_is_no_death(audit):
    plain = model("It is rye.")
    assert audit(chat(user(), plain, log=[logged(plain, kind="response")]))["turns_died"] == 0


LOOPS = {
    "one failing call": (lambda n: [model(shell("make", f"Try {n}")), result(FAILED)], {"failing": 1}, 9),
    "a tool that raises": (lambda n: [model(shell("make", f"Try {n}")), warning("OSError")], {"failing": 1}, 9),
    "blocked by the host": (
        lambda n: [model(shell("make")), warning(REPEAT) if n else result(FAILED)],
        {"failing": 1},
        9,
    ),
    "one error": (lambda n: [model(shell(f"make {n}")), result(FAILED)], {"one_error": 1}, 7),
    "unusable replies": (lambda n: [model(REFUSED + " " * n), warning()], {"unusable_replies": 1}, 5),
    "results that change": (lambda n: [model(shell("make", f"Try {n}")), result(f"{n} built")], {}, 0),
    "polls": (lambda n: [model(call("wait", f"Try {n}", seconds=1)), result()], {}, 0),
    "a message each time": (lambda n: [model(shell("make")), result(FAILED), user()], {}, 0),
}


@pytest.mark.parametrize("loop", LOOPS)
def test_loops_and_the_steps_saved(audit, loop):
    step, rules, saved = LOOPS[loop]
    found = audit(chat(user(), *(message for n in range(12) for message in step(n)), model(DONE)))
    assert (found["loop_rules"], found["loops"], found["steps_saved"]) == (rules, len(rules), saved)


def test_the_worst_chats_and_the_tools_are_bounded(audit):
    def with_deaths(count):
        return chat(*(each for _ in range(count) for each in (user(), model(CUT))), name=f"died {count}")

    tools = chat(user(), *(model(call(f"tool_{n}", a=1)) for n in range(report.MAX_TOOLS + 5)), name="tools")
    found = audit(tools, *map(with_deaths, range(13)))
    assert [each["name"] for each in found["worst_chats"]] == [f"died {n}" for n in range(12, 2, -1)]
    assert len(found["tools"]) <= report.MAX_TOOLS + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exported_chat_as_people_save_it(audit, tmp_path, encoding):
    file = tmp_path / "export.txt"
    file.write_text(json.dumps(chat(user(), model(answer("Crème."))), ensure_ascii=False), encoding)
    assert audit(path=file)["outcomes"]["clean"] == 1


def test_bad_files_are_named_and_the_rest_go_on_unchanged(tmp_path, capsys):
    save(tmp_path, chat(user(), model(CUT), name="Good\x1b[2J"))
    bad = {
        "cut": (b'{"agents": [', "not valid JSON"),
        "other": (b"[1]", "not an Agent Zero chat"),
        "binary": (b"\xc3\x28\xff", "not UTF-8"),
        "history": (b'{"agents": [{"history": "[1]"}]}', "damaged"),
        "empty": (b"\n", "it is empty"),
        "backup": (b"PK\x03\x04\xff", "unpack it"),
        "deep": (b"[" * 100_000, "damaged"),
    }
    for name, (data, _) in bad.items():
        (tmp_path / f"{name}.json").write_bytes(data)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.json")}
    assert main(["audit", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    for name, (_, why) in bad.items():
        assert any(f"{name}.json" in line and why in line for line in err.splitlines())
    assert "8 of 8 files" in err and "1  it was cut off" in out and "Good\\u001b" in out and "\x1b" not in out
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize(("name", "why"), [("missing", "No such file"), (".", "no chat to audit")])
def test_nothing_to_audit(tmp_path, capsys, name, why):
    assert main(["audit", str(tmp_path / name)]) == 2
    out, err = capsys.readouterr()
    assert out == "" and why in err


def test_a_call_ran_damaged_only_if_it_ran_as_it_was_sent(audit):
    lossy = raw_shell(r"grep '\d+' f")
    mended, sent = model(shell(r"grep '\d+' f")), model(lossy)
    found = audit(
        chat(user(), sent, result(), model(DONE), name="Ran"),
        chat(user(), sent, warning(), model(DONE), name="Did not run"),
        chat(user(), model(LS[:-1] + ",}"), result(), model(DONE), name="Harmless"),
        chat(user(), mended, result(), name="Mended", log=[logged(mended, lossy)]),
    )
    assert found["ran_damaged"] == 1 and found["worst_chats"][0]["name"] == "Ran"


@pytest.mark.parametrize("name", BARE_HOST)
def test_what_the_host_alone_would_do(name):
    reply, fate = BARE_HOST[name]
    assert bare_host.fate(reply) == fate


def test_a_fenced_answer_that_an_older_host_showed_is_no_death(audit):
    fenced = f"```json\n{DONE}\n```"
    shown = audit(chat(user(), model(fenced), log=[item("agent", fenced), item("response")], name="Shown"))
    assert (shown["turns_died"], shown["tasks"]["endings"]["answered"], shown["bare_host"]["dropped"]) == (0, 1, 1)
    assert audit(chat(user(), model(fenced), log=[item("agent", fenced)], name="Not shown"))["turns_died"] == 1


def test_a_turn_that_ends_in_the_hosts_error_has_its_reason(audit):
    found = audit(chat(user(), model(CUT), log=[item("agent", CUT), item("error")]))
    assert found["tasks"]["endings"] == {"answered": 0, "died": 0, "unfinished": 1}


TASKS = {
    "clean": ([model(LS), result()], "clean", "carried"),
    "a fence": ([model(FENCED), result()], "affected", "carried"),
    "cut off": ([model(CUT), warning()], "affected", "asked"),
    "a fault after an interruption": ([model(LS), user(key="user_intervention"), model(FENCED)], "affected", "carried"),
    "a tool that was not found": ([model(call("bake", a=1)), result("Tool bake not found.")], "clean", "asked"),
    "a name that the host misread": ([model(LS), result("Tool  not found.")], "clean", "carried"),
    "a swallowed command": ([model(LS), result(BUSY)], "clean", "carried"),
    "a loop": ([model(shell("make")), result(FAILED)] * 4, "clean", "stopped"),
}


@pytest.mark.parametrize("task", TASKS)
def test_each_task_counts_once(audit, task):
    messages, group, treatment = TASKS[task]
    tasks = audit(chat(user(), *messages, model(DONE)))["tasks"]
    assert (tasks["total"], tasks[group][treatment], tasks["endings"]["answered"]) == (1, 1, 1)
    assert tasks["answered_stop_rules"] == ({"failing": 1} if treatment == "stopped" else {})


def test_text_after_a_call_is_a_risk_and_no_sure_loss(audit):
    tasks = audit(chat(user(), model(LS + "</tool_call>"), result(), model(DONE)))["tasks"]
    assert (tasks["clean"]["carried"], tasks["clean_but_at_risk"]) == (1, 1)


def test_a_subordinates_replies_count_for_the_task_that_called_it(audit):
    delegate = call("call_subordinate", message="Look.", reset=True)
    log = [
        *(item("user"), item("agent", DONE), item("response")),
        *(item("user"), item("agent", delegate), item("subagent")),
        *(item("agent", FENCED, 1), item("code_exe", agent=1), item("agent", "It is rye.", 1)),
        *(item("agent", DONE), item("response")),
    ]
    found = audit(chat(user(), model(DONE), user(), model(delegate), result(), model(DONE), log=log))
    assert (found["tasks"]["total"], found["tasks"]["affected"]["carried"], found["turns"]) == (2, 1, 3)
    assert (found["bare_host"]["dropped"], found["turns_died"]) == (1, 0)


def test_a_subordinate_that_the_log_has_lost_fits_no_task(audit):
    found = audit(chat(user(), model(DONE), subordinate=[user(), model(FENCED), result(), model(DONE)], log=[]))
    assert (found["replies"], found["outside_tasks"], found["tasks"]["clean"]["carried"]) == (3, 2, 1)


def test_a_loop_that_only_the_log_has_is_found_in_its_turn(audit):
    failing = shell("make")
    log = [item("user"), *[item("agent", failing), item("code_exe", FAILED)] * 6, item("agent", DONE), item("response")]
    found = audit(chat(user(), model(failing), result(FAILED), model(DONE), log=log))
    assert (found["turns"], found["from_log"], found["loop_rules"], found["steps_saved"]) == (1, 5, {"failing": 1}, 3)


ASKED, NUDGED, SHOWN = item("user", "go"), item("info", "Process reset, agent nudged."), item("response")
FINAL = SHOWN | {"kvps": {"finished": True}}
LISTED, ANSWERED = (item("agent", LS), item("code_exe")), (item("agent", DONE), FINAL)
UNREAD = item("warning", "A0: Message misformat, no valid tool request found.")
SUMMARY, WAIT = {"ai": False, "content": {"messages_summary": "Work."}}, user("wait", "user_intervention")
RECORDS = {
    "a nudge": ([user(), model(LS), result(), user(NUDGE), model(DONE)], [], (1, 2, 0, 0)),
    "a message that quotes a nudge": ([user(), model(DONE), user(f"Why {NUDGE}?"), model(DONE)], [], (2, 2, 0, 0)),
    "a nudge whose replies only the log has": (
        [user(), SUMMARY, user(NUDGE), SUMMARY],
        [ASKED, *LISTED, NUDGED, *ANSWERED],
        (1, 2, 0, 0),
    ),
    "an interruption whose replies only the log has": (
        [user(), SUMMARY, WAIT, SUMMARY],
        [ASKED, *LISTED, item("user", "wait"), *ANSWERED],
        (1, 2, 0, 0),
    ),
    "an interruption of a subordinate": (
        [user(), SUMMARY],
        [ASKED, *LISTED, item("agent", LS, 1), item("user", "wait"), *ANSWERED],
        (1, 3, 0, 0),
    ),
    "an interruption before the first reply": ([user(), model(DONE), user(), WAIT, model(DONE)], [], (2, 2, 0, 0)),
    "an empty message": ([user(), model(DONE), {"ai": False, "content": {}}, model(DONE)], [], (2, 2, 0, 0)),
    "an answer that was shown and then rejected": (
        [user(), SUMMARY, model(DONE)],
        [ASKED, item("agent", answer("Rye.")), SHOWN, UNREAD, *ANSWERED],
        (1, 2, 0, 0),
    ),
    "a warning after the answer": ([user(), SUMMARY], [ASKED, *ANSWERED, item("warning")], (1, 1, 0, 0)),
    "a log that begins within a task": ([user(), model(LS), user(), SUMMARY], [*ANSWERED], (2, 2, 0, 0)),
    "two tasks that only the log has": ([], [ASKED, *ANSWERED, ASKED, *ANSWERED], (2, 2, 0, 0)),
    "a message with no reply": ([user("hello"), user(), model(DONE)], [], (1, 1, 1, 0)),
    "a reply whose text nothing has": (
        [user(), SUMMARY, model(DONE)],
        [ASKED, item("agent", ""), UNREAD, *ANSWERED],
        (1, 1, 0, 1),
    ),
    "a reply whose text only history has": (
        [user(), model("Rye."), warning(), model(DONE)],
        [ASKED, item("agent", ""), UNREAD, *ANSWERED],
        (1, 2, 0, 0),
    ),
    "a request that failed": (
        [user(), model(DONE)],
        [ASKED, item("agent", ""), item("warning", "RateLimitError"), *ANSWERED],
        (1, 1, 0, 0),
    ),
}
"""A history, its log, and the numbers of tasks, replies, tasks not judged and replies not judged."""


@pytest.mark.parametrize("name", RECORDS)
def test_tasks_follow_the_users_messages_whatever_the_record_has_lost(audit, name):
    messages, log, expected = RECORDS[name]
    found = audit(chat(*messages, log=log))
    assert (found["tasks"]["total"], found["replies"], found["tasks_not_judged"], found["not_judged"]) == expected
    assert found["tasks"]["endings"]["answered"] >= 1


def test_a_subordinate_whose_superior_has_no_saved_reply_fits_no_task(audit):
    found = audit(chat(user(), SUMMARY, log=[ASKED, item("agent", DONE, 1)]))
    assert (found["tasks"]["total"], found["tasks_not_judged"], found["outside_tasks"]) == (0, 1, 1)


def test_lost_replies_come_before_the_one_that_history_has_kept(audit):
    found = audit(chat(user(), SUMMARY, model("It is rye."), log=[ASKED, *LISTED, item("agent", "")]))
    assert (found["replies"], found["tasks"]["endings"]["died"]) == (2, 1)


@pytest.mark.parametrize("heading", ["Agent {}: Generating", "icon://network_intelligence A{}: Working"])
def test_an_older_log_names_the_agent_only_in_the_heading(audit, heading):
    delegate = call("call_subordinate", message="Look.", reset=True)
    log = [ASKED, item("agent", delegate), item("agent", answer("Rye."), 1), SHOWN, *ANSWERED]
    log = [each | {"agentno": None, "heading": heading.format(each["agentno"])} for each in log]
    found = audit(chat(user(), SUMMARY, model(DONE), log=log))
    assert (found["tasks"]["total"], found["turns"], found["replies"]) == (1, 2, 3)


def test_a_first_message_is_a_reply_if_the_log_shows_the_model_sending_it(audit):
    saved = chat(log=[NUDGED, *ANSWERED]) | {"agents": [{"history": history([model(DONE)])}]}
    assert audit(saved)["replies"] == 1


WORK = {
    "swallowed": ([model(shell("make")), result(BUSY)], 1, 1),
    "swallowed, and only reads": ([model(LS), result(BUSY)], 1, 0),
    "swallowed, then run": ([model(shell("make")), result(BUSY), model(shell("make")), result()], 1, 0),
    "a failed write": ([model(write("a")), result("error writing a.txt: no space")], 0, 1),
    "a call that the host could not read": ([model(FENCED.replace('"ls"', '"make"')), warning()], 0, 1),
    "done": ([model(LS), result()], 0, 0),
}


@pytest.mark.parametrize("work", WORK)
def test_answers_after_work_that_was_not_done(audit, work):
    messages, swallowed, undone = WORK[work]
    found = audit(chat(user(), *messages, model(DONE)))
    assert (found["swallowed_commands"], found["tasks"]["answered_with_work_undone"]) == (swallowed, undone)


def test_only_the_first_narrated_call_of_each_chat_costs_a_request(audit):
    messages = [
        each
        for n in range(3)
        for each in (user(), model(f"The folder holds the recipes.\n{shell(f'ls {n}')}"), result())
    ]
    found = audit(chat(*messages, name="One"), chat(*messages, name="Two"))
    assert (found["narrated_calls"], found["narrated_calls_asked"]) == (6, 2)


def test_a_call_copied_from_an_earlier_result_is_still_asked_about(audit):
    copied = shell("touch hello")
    messages = (
        model(f"The folder holds the recipes.\n{LS}"),
        result(f"Run {copied}"),
        model(f"The page has more to say.\n{copied}"),
    )
    assert audit(chat(user(), *messages))["narrated_calls_asked"] == 2


MANUAL = (paths.ROOT / "docs/audit.md").read_text()


def test_the_example_in_the_manual(tmp_path, capsys):
    tasks = [model(FENCED), warning(), model(LS), result()], [model(shell("make")), result(BUSY)], [model(LS), result()]
    save(tmp_path, chat(*(each for steps in tasks for each in (user(), *steps, model(DONE)))))
    [command] = re.findall(r"^misformat-guard ([^#\n]+)", MANUAL, re.M)
    assert main([word.replace("/a0/usr/chats", str(tmp_path)) for word in command.split()]) == 0
    [example] = re.findall(r"```text\n(.*?)```", MANUAL, re.S)
    assert capsys.readouterr().out.startswith(example)


def test_the_manual_lists_the_keys_of_the_report(audit):
    found = audit(chat(user(), model(DONE)))
    cells = re.findall(r"^\| (`.*?) \|", MANUAL, re.M)
    keys = {*found, *(f"tasks.{key}" for key in found["tasks"])} - {"tasks"}
    assert set(re.findall(r"`(.*?)`", " ".join(cells))) == keys


@pytest.mark.parametrize(
    ("count", "lines"),
    [
        (
            1,
            [
                "1  task ended in silence",
                "at the cost of one request\n",
                "1 reply (1 refused, 0 repaired); 1 task was lost",
            ],
        ),
        (
            2,
            [
                "2  tasks ended in silence",
                "of one request each\n",
                "2 replies (2 refused, 0 repaired); 2 tasks were lost",
            ],
        ),
    ],
)
def test_the_words_agree_with_the_count(tmp_path, capsys, count, lines):
    save(tmp_path, chat(*(each for _ in range(count) for each in (user(), model(CUT)))))
    assert main(["audit", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert [line for line in lines if line not in out] == []
    assert "|" not in out


@pytest.mark.parametrize(
    ("reply", "is_damaged"),
    [
        (raw_shell('echo "a b" > c'), False),
        (write("a\n# ... rest unchanged ...\n"), False),
        (raw_shell(r"grep '\d+' f"), True),
        (raw_shell('print("a", "b")'), True),
        (call("text_editor", action="write", path="a", contents="b"), True),
    ],
    ids=["quotes that the host reads", "a doubt", "a lost backslash", "a cut string", "an ignored argument"],
)
def test_a_call_is_damaged_only_if_the_host_lost_a_part_of_it(audit, reply, is_damaged):
    assert audit(chat(user(), model(reply), result(), model(DONE)))["ran_damaged"] == is_damaged


def test_lost_tasks_come_first_and_every_chat_with_a_fault_can_be_listed(tmp_path, capsys):
    damaged = chat(user(), model(raw_shell(r"grep '\d+' f")), result(), model(DONE))
    lost = chat(user(), model("Let me look.\n" + LS[:-9]))
    for number, saved in enumerate([lost | {"name": "Lost"}, *[damaged] * 12]):
        (tmp_path / f"{number}.json").write_text(json.dumps(saved))
    main(["audit", str(tmp_path)])
    assert "Worst chats (10 of 13; --all lists the others)\n  Lost" in capsys.readouterr().out
    main(["audit", str(tmp_path), "--all"])
    assert capsys.readouterr().out.count("1 call ran damaged") == 12
