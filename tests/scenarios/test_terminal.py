"""The host's real terminal, with short time-outs. Every command is harmless and stays in a temporary folder."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness.host import until
from harness.provider import END, Reply
from harness.scratch import BASHRC
from misformat_guard.host.shell_reports import ShellReports
from obedient_model import Model, last_result, ready_call
from replies import call, editor, shell
from terminal_jobs import QUIET, jobs, shorten_waits

JOBS = jobs(QUIET)
POLL = call("code_execution_tool", runtime="output")


@pytest.fixture
def terminal(working_host):
    return shorten_waits(working_host)


@pytest.fixture
def play(terminal, tmp_path):
    """Plays commands or replies in a new chat, after a `cd`. A function makes its reply from the last result."""
    chats = []

    def run(*steps, host=terminal):
        def reply(number, body):
            step = [f"cd {tmp_path}", *steps, call("response", text="END")][min(number, len(steps) + 1)]
            step = step(last_result(body)) if callable(step) else step
            return step if step.startswith('{"') else shell(step, f"Step {number}.")

        played = host.finish(host.begin(reply), seconds=40)
        played.results = played.told("tool_result")[1:]
        chats.append((host, played.chat))
        return played

    yield run
    for host, chat in chats:
        host.do("remove", chat=chat)


def as_offered(result):
    return json.dumps(ready_call(result)).replace("<your answer>", "rye")


@pytest.mark.parametrize("name", JOBS)
def test_a_model_that_follows_the_advice_gets_the_job_done(terminal, tmp_path, name):
    job = JOBS[name]
    run = terminal.run(Model(job.in_folder(tmp_path)))
    terminal.do("remove", chat=run.chat)
    assert job.found_in(tmp_path) == job.files
    assert run.whole_final == "Done."


def test_a_job_that_has_ended_swallows_nothing_whatever_the_prompt(working_pair, play, tmp_path):
    play("PS1='> '", "touch bare", host=shorten_waits(working_pair[0]))
    play("PS1='> '", "touch guarded")
    assert [file.name for file in tmp_path.iterdir()] == ["guarded"]


def test_a_shell_that_is_slow_to_start_swallows_nothing(play, terminal, tmp_path):
    usual = (terminal.root / BASHRC).read_text()
    terminal.append(BASHRC, f"sleep {3 * QUIET}")
    try:
        run = play("touch a; (exit 3)", "touch b")
    finally:
        terminal.write(BASHRC, usual)
    assert run.results[0].endswith("[Exit status 3]")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "b"]


def test_only_a_failure_adds_a_line(working_pair, play):
    steps = ["echo fine", "echo broken; (exit 3)"]
    bare, guarded = play(*steps, host=working_pair[0]).results, play(*steps).results
    assert guarded[0] == bare[0]
    assert guarded[1] == f"{bare[1]}\n\n[Exit status 3]"


def test_the_loop_rules_go_by_the_status_and_not_by_the_words(play):
    assert "failed 4 times" in play(*["echo fine; false"] * 5).final
    assert play(*["echo Error: none"] * 4).final == "END"


@pytest.mark.parametrize("code", ["touch a; echo 'x", 'touch a\necho "x', "touch a; cat <<E\nx", "touch a; echo $(ls"])
def test_a_command_that_would_jam_the_shell_is_not_sent(play, tmp_path, code):
    run = play(code, "touch b")
    assert "Bash says: " in run.results[0]
    assert [file.name for file in tmp_path.iterdir()] == ["b"]


def here_document(lines):
    return "cat > a <<'E'\n" + "".join(f"row {n}\n" for n in range(lines)) + "E"


def test_a_long_here_document_arrives_whole(play, tmp_path):
    play(here_document(2000), POLL)
    assert (tmp_path / "a").read_text().count("\n") == 2000


def test_a_command_that_would_block_the_host_goes_to_the_editor(play, tmp_path):
    write = call("text_editor", action="write", path=str(tmp_path / "a"), content="rows\n")
    run = play(here_document(12_000), write)
    assert "12,002 lines" in run.results[0]
    assert "text_editor" in run.results[0]
    assert (tmp_path / "a").read_text() == "rows\n"


def test_a_question_is_shown_with_a_call_that_answers_it(play, tmp_path):
    run = play("read -p 'Grain> ' a; echo $a > a", "touch b", as_offered)
    assert "`Grain>`" in run.results[1]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "rye\n"}
    assert "`touch b` did not run (the terminal was waiting for an answer)" in run.not_done


def test_a_job_that_waits_by_mistake_is_left_for_a_free_session_in_its_folder(play, tmp_path):
    def in_the_free_session(result):
        session = int(re.search(r"by mistake, use session (\d+)", result)[1])
        return call("code_execution_tool", runtime="terminal", session=session, code="touch a")

    run = play("grep rye", "touch a", in_the_free_session)
    assert (tmp_path / "a").exists()
    assert "runtime: output" not in run.results[1]
    assert run.not_done == ""


@pytest.mark.parametrize("noise", ["trap 'echo next' DEBUG", "echo 7 >&187", r"printf 'a\0' >&187"])
def test_other_output_does_not_disturb_the_shells_reports(play, noise):
    assert play(noise, "(exit 3)").results[1].endswith("[Exit status 3]")


def test_a_yes_that_was_meant_for_a_question_never_runs(play):
    run = play("read -p 'Sure? ' a", "yes", as_offered)
    assert "y\ny" not in "".join(run.results)
    assert run.not_done == ""


def test_nothing_waits_for_a_job_that_has_ended(play):
    assert "no job is running" in play("echo hi", POLL).results[-1]


def test_a_command_runs_after_a_job_that_ends_soon(play, tmp_path):
    run = play("echo start; sleep 3; echo finished; echo 1 > a", "cp a b; echo copied")
    assert run.results[1].index("finished") < run.results[1].index("copied")
    assert (tmp_path / "b").read_text() == "1\n"


def test_after_a_job_that_failed_only_a_command_that_reads_runs_at_once(play, tmp_path):
    failing = "echo start; sleep 3; echo no compiler; false"
    held = play(failing, "touch a")
    assert "no compiler" in held.results[1]
    assert "exit status 1" in held.results[1]
    assert not (tmp_path / "a").exists()
    assert "looked" in play(failing, "echo looked").results[1]
    assert play(failing, "touch a", "touch a").not_done == ""
    assert (tmp_path / "a").exists()


def test_the_running_command_sent_again_is_a_poll(play, tmp_path):
    build = "echo start; sleep 3; echo 1 >> a"
    run = play(build, build, POLL)
    assert (tmp_path / "a").read_text() == "1\n"
    assert run.not_done == ""


@pytest.mark.parametrize(("between", "runs"), [("nothing", 1), ("a read", 1), ("an edit", 2), ("a message", 2)])
def test_the_command_of_a_job_that_has_ended_runs_again_only_after_a_change(terminal, tmp_path, between, runs):
    build = f"cd {tmp_path}; echo start; until [ -e go ]; do sleep 0.1; done; echo 1 >> a; touch ended"
    other = {"a read": [editor(tmp_path / "a", "read")], "an edit": [editor(tmp_path / "b", "write", content="b")]}
    again = [*other.get(between, []), shell(build, "Again."), POLL, END]

    def reply(number, body):
        if number == 0:
            return shell(build)
        (tmp_path / "go").touch()
        until((tmp_path / "ended").exists)
        return Reply(END if between == "a message" else again[number - 1], delay=1)

    run = terminal.run(reply)
    if between == "a message":
        run = terminal.run(again, chat=run.chat)
    terminal.do("remove", chat=run.chat)
    assert (tmp_path / "a").read_text() == "1\n" * runs
    assert run.not_done == ""


def test_a_server_is_left_running_and_the_free_session_starts_in_its_folder(play, tmp_path):
    (tmp_path / "app/cache").mkdir(parents=True)
    (tmp_path / "cache").mkdir()
    run = play("cd app; echo up; sh -c 'echo $$ > pid; exec sleep 20'", "rmdir cache", as_offered)
    assert "would kill `cd app; echo up;" in run.results[1]
    assert [(tmp_path / name).exists() for name in ("cache", "app/cache")] == [True, False]
    assert Path("/proc", (tmp_path / "app/pid").read_text().strip()).exists()
    assert run.not_done == ""


def test_a_live_job_that_is_silent_is_no_loop(play, tmp_path):
    run = play("sleep 14; touch a", *[f"ls {n}" for n in range(8)], POLL)
    assert run.final == "END"
    assert run.told("system_warning") == []


def test_a_nested_shell_works_as_on_the_bare_host(play, terminal, tmp_path):
    run = play("bash", "echo in > a", "false")
    assert (tmp_path / "a").read_text() == "in\n"
    assert "Exit status" not in "".join(run.results)
    assert "nested shell" in terminal.call(".store.health:snapshot")["terminal"]["why"]


def test_a_repl_takes_keys(play, tmp_path):
    play("python3 -q", call("input", keyboard="open('a', 'w').write('x')"), call("input", keyboard="exit()"), "cp a b")
    assert (tmp_path / "b").read_text() == "x"


def test_a_repl_whose_prompt_the_host_hides_is_known_to_wait(play):
    run = play(f"{sys.executable} -q", "touch a")
    assert "Its last line is `>>>`" in run.results[1]


def test_several_lines_of_keys_arrive_as_written(working_pair, play, tmp_path):
    texts = []
    for host in map(shorten_waits, working_pair):
        play("head -3 > a", call("input", keyboard="true\n{\n:"), host=host)
        texts.append((tmp_path / "a").read_text())
    assert texts == ["{\ntrue\n{\n", "true\n{\n:\n"]


def test_a_shell_that_has_exited_is_replaced(play, tmp_path):
    assert "[Exit status 4]" in play("exit", "(exit 4)").results[1]


@pytest.mark.parametrize("setting", [{"watch_only": True}, {"track_terminal": False}])
def test_nothing_is_sent_to_a_shell_when_it_is_off(play, terminal, tmp_path, setting):
    terminal.configure(**setting)
    run = play('echo "${PROMPT_COMMAND[*]}" > a; false')
    assert "187" not in (tmp_path / "a").read_text()
    assert "Exit status" not in run.results[0]


def test_a_subordinate_and_a_worker_get_the_status_too(terminal):
    failing = shell("(exit 5)")
    terminal.run([call("call_subordinate", message="go", reset=True), failing])
    assert "[Exit status 5]" in last_result(terminal.provider.script.requests[2])
    assert (
        "[Exit status 5]" in terminal.run([call("parallel", tool_calls=[json.loads(failing)])]).told("tool_result")[0]
    )


def test_no_file_of_ours_is_left(play):
    play("echo hi")
    until(lambda: not list(Path(tempfile.gettempdir()).glob("misformat-guard-*")))
    assert play("stat -L -c %a /proc/$$/fd/187").results[0].split()[0] == "600"


def test_a_shell_that_starts_too_late_leaves_no_file_either():
    line = (reports := ShellReports()).set_up_line("")
    reports.remove_name()
    subprocess.run(["bash", "-c", line], capture_output=True, check=True)
    assert not Path(re.search(r">>(\S+);", line)[1]).exists()


def test_a_secret_in_a_job_is_never_repeated(play):
    run = play("echo start; sleep 8 # §§secret(TOKEN)", "touch a")
    assert "hunter" not in json.dumps([run.script.requests, run.log])


@pytest.mark.skipif(not shutil.which("curl"), reason="no curl")
@pytest.mark.parametrize(("is_stopped", "before"), [(True, ""), (False, ""), (True, "cd ../pages && ")])
def test_one_page_under_ever_new_names_is_a_loop_unless_it_changes(play, terminal, tmp_path, is_stopped, before):
    # The first start of curl can take longer than the short time-out.
    shorten_waits(terminal, code_exec_first_output_timeout=30, code_exec_between_output_timeout=30)
    (pages := tmp_path / "pages").mkdir()

    def download(number):
        def step(last_result):
            (tmp_path / "source").write_text("The same." if is_stopped else f"Edition {number}.")
            return f"{before}curl -s file://{tmp_path}/source -o page{number}.html"

        return step

    run = play("cd pages", *map(download, range(12)))
    assert ("changed only a number" in run.final) == is_stopped
    assert len(list(pages.iterdir())) == (10 if is_stopped else 12)
