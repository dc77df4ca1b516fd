"""Plays the examples that stand in the manual's sentences and tables. test_manual.py plays those in fenced blocks."""

import contextlib
import json
import re
import shutil

from harness.host import Host
from harness.provider import END, Reply
from manual import Page, quoted
from replies import BUSY, LINES, LS, LS_CALL, REFUSED, answer, call, editor, listing, raw_shell, shell, write

README = Page("README.md")
READING, CHECKING, FINISHING, LOOPS, LOCAL, SETTINGS = (
    Page(f"docs/{name}.md")
    for name in ("reading-replies", "checking-calls", "finishing", "loop-guards", "local-models", "settings")
)


def commands(run):
    return [args["code"] for _, args in run.tools]


def times_until_it_runs(host, reply, before=(), **options):
    """Returns how often the model must send the reply before its call runs, or None if three times is not enough."""
    for times in (1, 2, 3):
        if len(host.run([*before, *[reply] * times], **options).tools) > len(before):
            return times
    return None


def test_the_readmes_table_of_faults(real_pair, shop):
    def both(replies, **options):
        return [host.run(replies, **options) for host in real_pair]

    def ends_silently(run):
        return (run.tools, run.asked, run.bubbles) == ([], 1, [])

    backslashes, quotes, warning, cut, short_write, busy, failing = README.table("The model sends")

    [sent], [damaged] = quoted(backslashes[0]), quoted(backslashes[1])
    assert [commands(run) for run in both([raw_shell(sent)])] == [[damaged], [sent]]

    [sent] = quoted(quotes[0])
    bare, guarded = both([raw_shell(sent)])
    assert ends_silently(bare) and commands(guarded) == [sent]

    bare, guarded = both([f"{quoted(warning[0])[0]}\n{shell('git push --force')}"])
    assert ends_silently(bare) and (guarded.tools, guarded.asked) == ([], 2)

    def finishing(number, request):
        start = request["messages"][-1]["content"]
        return [Reply(LS[:-4], finish="length"), number == 1 and LS.removeprefix(start), END][number]

    bare, guarded = both(finishing)
    assert "cut off" in cut[0] and ends_silently(bare) and guarded.tools == [LS_CALL]

    replies = [editor(shop, "read"), editor(shop, "write", content="".join(LINES[:200]))]
    bare, guarded = both(replies, result=listing(LINES[:200]))
    assert short_write[1] == f"Loses {len(LINES) - len(bare.tools[1][1]['content'].splitlines())} lines"
    assert len(guarded.tools) == 1 and "would delete 140" in json.dumps(guarded.script.requests[2])

    [done] = quoted(busy[0])
    bare, guarded = both([shell("make"), answer(done), answer(done)], result=BUSY)
    assert bare.bubbles == [done] and "did NOT run" in guarded.told("tool_result")[0] and guarded.not_done

    bare, guarded = both([shell("make", str(n)) for n in range(9)], result="Error: no rule")
    assert failing[1] == "Runs them all" and (len(bare.tools), len(guarded.tools)) == (9, 4)
    assert guarded.shown("warning") and "stopped this turn" in guarded.final


def test_text_around_a_call(plain_host):
    announcement, sign_off, example, warning = (quoted(row[1])[0] for row in READING.table("The words"))
    push = shell(READING.says("git push --force"))
    assert plain_host.run([f"{announcement}\n{LS}"]).tools == [LS_CALL]
    assert plain_host.run([f"{announcement}\n{shell('rm -r data')}"]).tools == []
    assert commands(plain_host.run([f"Let me delete the data:\n{shell('rm -r data')}"])) == ["rm -r data"]
    assert plain_host.run([f"{LS}\n{sign_off}"]).tools == [LS_CALL]
    run = plain_host.run([f"{example}\n{LS}"])
    assert run.tools == [] and run.final == f"{example}\n{LS}"
    run = plain_host.run([f"{warning}\n{push}"])
    assert (run.tools, run.asked) == ([], 2)
    shown = f"{announcement}\n{LS}"
    assert commands(plain_host.run([shell("cat notes.txt"), shown], result=shown)) == ["cat notes.txt"]
    plain_host.configure(text_around_call="run")
    assert commands(plain_host.run([f"{warning}\n{push}"])) == ["git push --force"]


def test_escapes(plain_host):
    [sure], doubtful, _ = (quoted(row[0]) for row in READING.table("The broken string holds"))
    assert commands(plain_host.run([raw_shell(sure)])) == [sure.replace("\\n", "\n")]
    in_code = ('echo "a"\\ncc -DNAME=\\"b\\"', 'echo "a"\\nls build\\new')
    for code in (*doubtful, *in_code, 'echo "a"\\rb', 'dir "a" src\\f1', 'echo "a"\\tb'):
        run = plain_host.run([raw_shell(code)])
        assert run.tools == [] and "<function=" in json.dumps(run.script.requests[1]), code


def test_the_names_of_the_fixes(plain_host):
    args = json.dumps(LS_CALL[1])
    for fix, reply in {
        "python_literals": LS.replace('"ls"', f'"ls", "reset": {READING.says("True")}'),
        "key_alias": f'{{"name": "code_execution_tool", "arguments": {args}}}',
        "name_prefix": LS.replace("code_execution_tool", READING.says("functions.") + "code_execution_tool"),
        "wrapper": f"[{LS}]",
    }.items():
        assert commands(plain_host.run([reply])) == ["ls"]
        assert plain_host.call(".admin.reply_check:test_parser", reply)["misformat_guard"]["fixes"] == [fix]


def test_a_dialect_that_does_not_show_its_types(plain_host):
    READING.says("whether `3` is a number or a text")
    values = "".join(f"<parameter={name}>{value}</parameter>" for name, value in {**LS_CALL[1], "code": 3}.items())
    [(_, args)] = plain_host.run(
        [f"<function=code_execution_tool>{values}<parameter=session>3</parameter></function>"]
    ).tools
    assert (args["code"], args["session"]) == ("3", 3)


def test_the_known_misses_of_reading(plain_host):
    assert commands(plain_host.run([raw_shell("make\n" + READING.says('cc -DNAME=\\"a\\"'))])) == [
        'make\ncc -DNAME="a"'
    ]
    cut = raw_shell("echo @@").partition("@@")[0] + READING.says('"}}')
    assert commands(plain_host.run([cut])) == ["echo "]
    unlisted = READING.says("make deploy")
    assert commands(plain_host.run([f"Let me check the state:\n{shell(unlisted)}"])) == [unlisted]
    narrated = [f"Noch einmal:\n{shell('make')}", shell("make"), f"{READING.says('You could run:')}\n{LS}"]
    assert commands(plain_host.run(narrated)) == ["make", "ls"]
    for readable in (raw_shell('print("a", "b")')[:-1], f"<think>{LS}"):
        assert plain_host.run([readable]).tools == []


def test_mended_calls(plain_host):
    cells = {quoted(name)[0]: quoted(sent) for name, sent in CHECKING.table("Fix")}
    (old_text, command, _), (false, ten), (*shells, terminal) = (
        cells[fix] for fix in ("argument_names", "argument_types", "argument_values")
    )
    patch = {"action": "patch", "path": "a.txt", "old_text": "a", "new_text": "b"}
    for tool, sent, mended in (
        ("Code-Execution-Tool", LS_CALL[1], LS_CALL[1]),
        ("text_editor", {old_text if name == "old_text" else name: patch[name] for name in patch}, patch),
        ("text_editor", {**patch, "patch_text": ""}, patch),
        (LS_CALL[0], {"runtime": terminal, command: "ls"}, LS_CALL[1]),
        *((LS_CALL[0], {wrapper: LS_CALL[1]}, LS_CALL[1]) for wrapper in cells["wrapped_arguments"]),
        *((LS_CALL[0], {"runtime": each, "code": "ls"}, LS_CALL[1]) for each in shells),
        (LS_CALL[0], {**LS_CALL[1], "reset": json.loads(false)}, {**LS_CALL[1], "reset": False}),
        ("memory_load", {"query": "rye", "limit": json.loads(ten)}, {"query": "rye", "limit": 10}),
    ):
        assert [args for _, args in plain_host.run([call(tool, **sent)]).tools] == [mended]


def test_edits_that_are_asked_about(plain_host, shop, tmp_path):
    (short := tmp_path / "short.txt").write_text("".join(LINES[:40]))
    unseen, most, unparsable, _, past_the_end, *_ = CHECKING.table("The edit")
    here_document = CHECKING.says("cat > /srv/pump.py <<'EOF'") + "\ndef start():\nreturn 1\nEOF"
    for row, words, file, read, edit in (
        (unseen, "200 of 340", shop, 200, editor(shop, "write", content="".join(LINES[:200]))),
        (most, "only the function", shop, 340, editor(shop, "write", content="def seat():\n    return 1\n")),
        (unparsable, "indentation", shop, 340, shell(here_document)),
        (past_the_end, "line 90", short, 40, editor(short, "patch", edits=[{"from": 90, "to": 90, "content": "x\n"}])),
    ):
        assert words in row[1]
        before, result = [editor(file, "read")], listing(LINES[:read], file, len(file.read_text().splitlines()))
        assert times_until_it_runs(plain_host, edit, before, result=result) == 2, words


def test_content_that_looks_damaged(plain_host):
    for reply in (
        write(CHECKING.says("§§include(…)").replace("…", "/no/such/file")),
        *(editor(path, "read") for path in ("**a.txt**", "[a.txt](a.txt)", "[a.txt](/srv/a.txt)")),
        editor("a.txt", "patch", old_text="", new_text="b"),
        shell(f"make {CHECKING.says('&amp;') * 2} make test"),
        *(write("a @@{x}").replace("@@", CHECKING.says(command)) for command in ("\\begin", "\\frac")),
    ):
        assert times_until_it_runs(plain_host, reply) == 2, reply
    plain_host.configure(check_calls_enabled=False)
    run = plain_host.run([editor("@@", "read").replace("@@", CHECKING.says("C:\\temp\\new"))])
    assert run.tools == [] and "backslash" in json.dumps(run.log)


def test_line_numbers(plain_host):
    file, numbered = "/no/such/folder/a.conf", CHECKING.says("2 port = 80")
    read, patch = editor(file, "read"), editor(file, "patch", old_text=numbered, new_text="port = 81")
    run = plain_host.run([read, patch], result=listing(["host = a\n", "port = 80\n"], file, 2))
    assert run.tools[1][1]["old_text"] == "port = 80"
    recipe = CHECKING.says("1 egg") + "\n2 onions\n3 flour\n"
    replies = [read, *[editor(file, "write", content=recipe)] * 2]
    run = plain_host.run(replies, result=listing(["egg\n", "onions\n", "flour\n"], file, 3))
    assert [args.get("content") for _, args in run.tools] == [None, recipe]


def test_arguments_that_the_tool_would_ignore(plain_host):
    [remark] = quoted(CHECKING.says("an argument such as `description`"))
    renamed, refused, flag, folder = (quoted(row[0]) for row in CHECKING.table("The model sends"))
    assert times_until_it_runs(plain_host, editor("a.txt", "write", content="a", **{remark: "A list."})) == 1
    [(_, args)] = plain_host.run([editor("a.txt", "patch", edits=[{"from": 2, "to": 2, renamed[0]: "x"}])]).tools
    assert args["edits"] == [{"from": 2, "to": 2, renamed[1]: "x"}]
    assert refused == ["append: true", "old_text"]
    for extra in ({"append": True}, {"line_from": 2, "line_to": 3}, {"old_text": "b"}):
        assert times_until_it_runs(plain_host, editor("a.txt", "write", content="a", **extra)) is None
    for name, value in zip(flag, (True, 10), strict=True):
        assert times_until_it_runs(plain_host, editor("a.txt", "write", content="a", **{name: value})) == 2
    assert times_until_it_runs(plain_host, call(LS_CALL[0], **LS_CALL[1], **{folder[0]: "/srv"})) == 2


def test_plain_text_that_is_no_answer_yet(plain_host):
    for text in ("I'll create the file now.", "One moment."):
        run = plain_host.run([FINISHING.says(text)] * 2)
        assert run.asked == 2 and run.final.startswith(text) and "made no call" in run.final
    for text in ("That needs a closer look.", "Sure!"):
        run = plain_host.run([FINISHING.says(text)])
        assert (run.asked, run.final) == (1, text)


def test_a_cut_call_that_the_model_only_closes(plain_host):
    whole = shell(FINISHING.says("rm -r /srv"))

    def closing(number, request):
        start = request["messages"][-1]["content"]
        return [Reply(whole[:-3], finish="length"), number == 1 and whole.removeprefix(start), END][min(number, 2)]

    run = plain_host.run(closing)
    assert run.tools == [] and whole.startswith(run.script.requests[1]["messages"][-1]["content"])


def test_rounds_of_calls(plain_host):
    LOOPS.says("A, B, A, B is two rounds.")
    [rounds] = (int(row[3]) for row in LOOPS.table("Rule") if row[0] == "`cycle`")
    run = plain_host.run([shell("pwd"), LS] * 9, result=lambda name, args: f"The output of {args['code']}")
    assert len(run.tools) == 2 * rounds and f"went round {rounds} times" in run.final


def test_a_looping_file(plain_host):
    line, copies = LOOPS.says('"I will check the file again" 60 times').split('"')[1], 60
    plain_host.configure(degeneracy={"mode": "refuse"})
    assert plain_host.run([write(f"{line}\n" * copies)]).tools == []
    reports = [
        plain_host.call(".admin.loop_check:degeneracy_command", arguments.replace("TEXT", f"{line}\n" * copies), "")
        for arguments in (quoted(row[0])[0].removeprefix("/degeneracy") for row in LOOPS.table("Command"))
    ]
    for report, words in zip(reports, ("18 equal lines", "A loop in", line, "examples deleted"), strict=True):
        assert words in report


def test_a_stop_sequence(real_host):
    real_host.set_presets({"kwargs": {"a0_api_mode": "chat", "stop": [LOCAL.says("such as `}`")[-2]]}})
    run = real_host.run([LS.partition("}")[0]] * 9)
    assert run.tools == [] and "A stop sequence ends the model's calls" in run.final


def test_handing_over(real_host):
    real_host.set_presets(Large={"provider": "other", "name": "large"})
    real_host.configure(hand_over={"preset": "Large"})
    run = real_host.run([*[REFUSED] * 3, *(shell(f"echo {n}") for n in range(3))], result=lambda name, args: str(args))
    assert [request["model"] for request in run.script.requests] == [*["chat"] * 3, *["large"] * 3, "chat"]
    for notice in ("Handed over to Large", "Handed back to the chat's own model"):
        assert [item for item in run.log if LOCAL.says(notice) in item["heading"]]


def test_a_dotted_key_and_a_project_that_does_not_inherit_it(plain_host):
    (plain_host.plugin / "config.json").write_text(SETTINGS.says('{"budget.max_requests": 3}'))
    plain_host.write("usr/projects/pantry/.a0proj/project.json", '{"title": "Pantry"}')
    plain_host.write("usr/projects/pantry/.a0proj/plugins/misformat_guard/config.json", '{"plain_text": "thought"}')
    work = [shell(f"echo {n}") for n in range(4)]
    asked = [plain_host.run(work, project=project).asked for project in (None, "pantry")]
    shutil.rmtree(plain_host.root / "usr/projects/pantry")
    assert asked == [3, 5]


def test_a_reworded_note(real_host):
    name = SETTINGS.says("fw.misformat_guard.cause.several_calls.md")
    copy = real_host.write(SETTINGS.says("usr/prompts/") + name, "One call at a time, please.")
    run = real_host.run([LS + shell("pwd")])
    copy.unlink()
    assert "One call at a time, please." in json.dumps(run.script.requests[1])


def test_the_guard_that_the_architecture_page_adds(tmp_path):
    page = Page("docs/architecture.md")
    source, line = re.findall(r"```python\n(.*?)```", page.text, re.S)
    with contextlib.closing(Host(tmp_path, real=False)) as host:
        guards = host.plugin / "helpers/guards"
        (host.plugin / "helpers" / page.says("guards/loops/searches.py")).write_text(source)
        moments = (
            (guards / "moments.py")
            .read_text()
            .replace("\nfrom .loops", "\nfrom .loops import searches\nfrom .loops", 1)
        )
        (guards / "moments.py").write_text(moments.replace("depth.check:", f"{line} depth.check:"))
        run = host.run(
            [call("search_engine", query=f"rye {n}") for n in range(11)], result=lambda name, args: str(args)
        )
    assert len(run.tools) == 9 and "too many searches" in run.told("tool_result")[-1]
