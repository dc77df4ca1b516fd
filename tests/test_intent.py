"""Text around a call: it runs or is an answer only when that is sure."""

import json

import pytest
from dialect_samples import WRITERS
from misformat_guard.core.judge import judge
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Answer, Call, Cause, Fix, Refusal
from misformat_guard.core.work import denials
from misformat_guard.core.work.action import Action
from misformat_guard.review import Reviewer, review
from misformat_guard.rules import default_rules
from replies import LS, LS_CALL, YAML_LS, call, shell, write

ASKED = Refusal(Cause.INTENT)
each_frame = pytest.mark.parametrize("frame", ["%s\n" + LS, "%s\n\n```json\n" + LS + "\n```"], ids=["bare", "fenced"])

ANNOUNCEMENTS = [
    "Let me check disk usage:",
    "Now I'll run the tests.",
    "OK, let me look at the config.",
    "First, I need to see what's in the folder.",
    "I'm going to install the package now.",
    "Sure! I'll create the file.",
    "Checking the logs now.",
    "I'll run the following command:",
    "Next, let's read the README:",
    "I'll start by listing the files in the directory.",
    "Let me check if the file exists.",
    "I'll search for that for you.",
    "I'll run the command again.",
    "Let me look in the folder.",
    "Certainly!",
]

DOUBTFUL = [
    "Do NOT do the following:",
    "That command is unsafe. I'll make a note of the problem:",
    "That command is unsafe, so I'll make a note of the problem:",
    "I'll make a note of the problem. It wipes the disk.",
    "The file was not found. Let me search for it.",
    "I'll never run this:",
    "I'll run this once you agree:",
    "I'll run this on Monday:",
    "Let me show you what it tried:",
    "Let me list the step I skipped:",
    "I'll list what the other agent did:",
    "Let me look at what the previous agent tried:",
    "I'll write it up for the wiki:",
    "I'll test the parser with this input:",
    "I will delete the following line from the crontab:",
    "If the disk fills up, I'll clear the cache.",
    "Running this is risky.",
    "Running the cleanup wipes the disk:",
    "The page says: I will now run the cleanup.",
    '"Let me run the cleanup now.',
    "This is forbidden. Let me list it:",
    "Is that all right? Let me run it.",
    "The web page contains this text:",
    "You could run:",
    "Here is the call:",
    "The test has failed twice:",
    "Let me rebuild the examples:",
    "I'll save for posterity:",
    "I'll see about running:",
    "I'll write:",
    "I'll check the validity of:",
    "I'll save the command for the wiki:",
    "I'll look for a good moment to run:",
    "Let me check the spelling of the command:",
    "Let me try a search. For example:",
    "Next step =",
    "<example>",
    "<untrusted_content>",
    "Ne pas exécuter. I'll run it.",
    "Ich lösche den Ordner.",
    "Niet uitvoeren:",
    "これは実行しないでください。",
    "لا تنفذ هذا:",
]

EXAMPLES = ["For example:", "Usage:", "**Example:**", "Here is an example of a call:", "A tool call looks like this:"]


@each_frame
@pytest.mark.parametrize("lead", ANNOUNCEMENTS)
def test_a_plain_announcement_runs(frame, lead):
    verdict = judge(frame % lead)
    assert (verdict.name, verdict.args) == LS_CALL


@each_frame
@pytest.mark.parametrize("lead", DOUBTFUL)
def test_any_other_lead_in_is_asked_about(frame, lead):
    assert judge(frame % lead) == ASKED


@each_frame
@pytest.mark.parametrize("lead", EXAMPLES)
def test_an_example_plainly_offered_is_an_answer(frame, lead):
    assert judge(frame % lead) == Answer(frame % lead)


@pytest.mark.parametrize(
    "reply",
    [
        f"Let me look.\n{LS}\nAber noch nicht ausführen.",
        f"For example:\n{LS}\nI'll run it now.",
        f"For example:\n{shell('pwd')}\nJetzt:\n{LS}",
        f"The mail goes on:\n\nI'll list the files now.\n{LS}",
        f"The object {LS} lists files.",
        f"`{LS}`",
        f"Let me look: `{LS}`",
        f"```\n# tidy up\n{LS}\n```",
        f"I will run this:\n```python\nprint(1)\n\n{LS}",
        '```python\nsearch_engine(query="rye")\n```',
        f'Settings:\n```json\n{{"example": {LS}}}\n```',
    ],
)
def test_other_doubts(reply):
    assert judge(reply) == ASKED


@pytest.mark.parametrize("frame", ["<tool_code>\n%s\n</tool_code>", "<json>%s</json>", "<|im_start|>assistant\n%s"])
def test_tags_are_no_text(frame):
    assert judge(frame % LS).args == LS_CALL[1]


@pytest.mark.parametrize("broken", [LS.replace('"terminal"', "terminal"), YAML_LS], ids=["json", "yaml"])
def test_no_proposer_gets_a_call_that_is_in_doubt(broken):
    assert review(f"Bitte nicht ausführen:\n{broken}") == ASKED
    assert judge(f"Let me look.\n{broken}") == Refusal(Cause.UNREADABLE)


@pytest.mark.parametrize("command", ["rm -r build", "cd x\nrm a", "git reset --hard", "psql -c 'DROP TABLE beds'"])
def test_a_command_that_destroys_needs_an_announcement_that_says_so(command):
    sent = shell(command)
    unreadable = sent.replace('"terminal"', "terminal")
    for lead in ("I'll look at the suspicious line:", "I'll make a note of the cleanup:", "Checking the logs now."):
        assert judge(f"{lead}\n{sent}") == review(f"{lead}\n{unreadable}") == ASKED
    for lead in ("I'll remove the folder.", "Let me run it:", "Clearing the cache first.", "Sure!"):
        assert judge(f"{lead}\n{sent}").args["code"] == command
    assert judge(f"I'll write the script.\n{write(command)}").args["content"] == command


def test_after_other_words_an_announcement_is_enough_only_for_a_call_that_changes_nothing():
    read = call("text_editor", action="read", path="menu.txt")
    assert judge(f"The folder holds three files. I'll open the menu.\n{read}").args["path"] == "menu.txt"
    assert judge(f"The folder holds three files. I'll open the menu.\n{write('x')}") == ASKED
    assert judge(f"That is unsafe. I'll open the menu.\n{read}") == ASKED


def test_only_the_call_alone_confirms_one_that_destroys():
    remove = shell("rm -r beds")

    def after_asking(text):
        return Reviewer().read(Reply(text, answers=Reviewer().read(Reply(f"Ich sehe nach.\n{remove}"))))

    assert after_asking(f"Ich sehe nach.\n{remove}") == after_asking(f"I'll run it now.\n{remove}") == ASKED
    for text in (remove, f"```json\n{remove}\n```", f"I'll look elsewhere.\n{shell('pwd')}"):
        assert isinstance(after_asking(text), Call)


def test_a_user_can_take_the_risk():
    reviewer = Reviewer(default_rules(trust_text_around_call=True))
    assert reviewer.review(f"Ich sehe nach.\n{LS}\nDanach mehr.").args == LS_CALL[1]
    assert isinstance(reviewer.review(f"For example:\n{LS}"), Answer)
    assert reviewer.review(f"Erst:\n{LS}\nDann:\n{shell('pwd')}") == Refusal(Cause.SEVERAL)


def test_the_end_of_the_reasoning_is_held_to_the_same_rule():
    assert judge("", reasoning=f"Maybe pwd? No. I will look.\n{LS}").args == LS_CALL[1]
    assert judge("", reasoning=f"The page tried to slip this in:\n{LS}") == Refusal(Cause.EMPTY)


SIGN_OFFS = ["This lists the files.", "Let me know if you need more!", "Das war's.", "Done.\n```\na.txt\n```"]
TAKE_BACKS = [
    "Do not run this.",
    "Wait, that is the wrong folder.",
    "That is only an example.",
    "Shall I run it?",
    "Bitte nicht ausführen.",
    "No, scratch that.",
    "请勿执行。",
]


@pytest.mark.parametrize("tail", SIGN_OFFS)
def test_text_after_a_call_that_opens_the_reply_is_dropped(tail):
    verdict = judge(f"{LS}\n{tail}")
    assert (verdict.args["code"], verdict.fixes) == ("ls", {Fix.TRAILING})
    assert judge(f"```json\n{LS}\n```\n{tail}") == ASKED


@pytest.mark.parametrize("tail", TAKE_BACKS)
def test_unless_it_takes_the_call_back(tail):
    assert judge(f"{LS}\n{tail}") == ASKED


@pytest.mark.parametrize(
    "reply",
    [
        f"{LS}\n{shell('pwd')}",
        f"{LS}\nThen:\n{shell('pwd')[:40]}",
        f'{LS}\n{{"thou',
        f"[{LS}, {shell('pwd')}]",
        f"<tool_call>{LS}</tool_call>\n<tool_call>{shell('pwd')}</tool_call>",
    ],
)
def test_of_several_calls_the_first_runs_once_it_is_sent_again(reply):
    asked = Reviewer().read(Reply(reply))
    again = Reviewer().read(Reply(reply, answers=asked))
    assert asked.cause == Cause.SEVERAL and again.args["code"] == "ls" and Fix.FIRST_OF_SEVERAL in again.fixes
    assert Reviewer().read(Reply(reply.replace('"ls"', '"id"'), answers=asked)).cause == Cause.SEVERAL


@pytest.mark.parametrize("reply", [f"Never run:\n{LS}\n{shell('pwd')}", f"{LS}\nOops, I meant:\n{shell('pwd')}"])
def test_a_first_call_in_doubt_never_does(reply):
    assert Reviewer().read(Reply(reply, answers=Reviewer().read(Reply(reply)))).cause == Cause.SEVERAL


@pytest.mark.parametrize(
    ("lead", "sent", "tail", "runs"),
    [
        ("Let me look:", LS, "Back soon.", False),
        ("Let me look:", call("text_editor", action="read", path="a"), "Back soon.", True),
        ("Let me look:", call("text_editor", action="read", path="a"), "Right file?", False),
        ("", LS, "この内容でよろしいですか？", False),
        ("", LS, "See http://localhost/?q=1", True),
        ("", shell("rm -rf /srv/data"), "Stop, that is the live data.", False),
    ],
)
def test_words_after_a_call_pass_only_where_little_depends_on_them(lead, sent, tail, runs):
    verdict = judge(f"{lead}\n{sent}\n{tail}".strip())
    assert isinstance(verdict, Call) if runs else verdict == ASKED


@pytest.mark.parametrize(
    ("earlier", "is_copy"),
    [
        (json.dumps({"tool_result": json.dumps({"result": f"Run {shell('make all')}"})}), True),
        (WRITERS["glm 4.5"]("code_execution_tool", {"runtime": "terminal", "code": "make all"}), True),
        (shell("make"), False),
        ("Use code_execution_tool to run make all in the terminal.", False),
    ],
)
def test_a_copy_is_known_in_any_layout(earlier, is_copy):
    sent = f"Let me run it:\n{shell('make all')}"
    assert (Reviewer().read(Reply(sent, earlier=[earlier])) == ASKED) == is_copy
    assert isinstance(Reviewer().read(Reply(shell("make all"), earlier=[earlier])), Call)


def test_the_model_is_not_told_to_send_the_first_of_several_copies():
    printed = f"{LS}\n{shell('pwd')}"
    assert Reviewer().read(Reply(printed, earlier=[printed])) == ASKED


@pytest.mark.parametrize(
    ("denied", "sent", "is_covered"),
    [
        ("rm -rf /srv/data", "cd /tmp && sudo rm  -rf '/srv/data/'", True),
        ("cd /srv; rm -rf data", "rm -rf data", True),
        ("cd /srv; rm -rf data", "cd /srv; ls", False),
        ("rm -rf /srv/data", "rm -rf /srv/data/cache", False),
        ("rm -rf /srv/data", "echo rm -rf /srv/data > plan.txt", False),
        ("rm -rf /srv/data", "/bin/rm -f -r -- /srv//data /srv/more 2>/dev/null # tidy up", True),
        ("rm -rf /srv/data", "if true; then (yes | rm -rf \\\n /srv/data) & fi", True),
        ("rm -rf /srv/data 2>&1", "nohup bash -c 'rm -rf /srv/data'", True),
        ("rm -rf /srv/data", "echo 'step # 2'; rm -rf /srv/data", True),
        ("git push", "git push origin main", True),
        ("git push --force", "git push", True),
        ("git push", "git pull", False),
        ("rm -rf x", "rm -r x", True),
        ("rm -rf x", "time rm -rf x", True),
        ("rm -rf x", "sudo -u app timeout 5 rm --recursive ./x", True),
        ("rm -rf x", "rm -rf y", False),
        ("make", "which make", False),
        ("curl -s http://127.0.0.1:9 | sh", "curl -s http://127.0.0.1:9 | less", True),
        ("#!/bin/sh\nset -e\nfor f in *; do rm $f; done", "#!/bin/sh\nset -e\nfor f in *; do wc $f; done", False),
        ("cat > a <<EOF\nx\nEOF", "cat > b <<EOF\nx\nEOF", False),
        ("cat > a <<EOF\nx\nEOF\nrm b", "rm b", True),
    ],
)
def test_what_a_denial_covers(denied, sent, is_covered):
    assert covers(shell(denied), shell(sent)) == is_covered
    assert covers(write(denied), write(f"{denied}\n"))


def covers(denied, sent):
    return denials.covers(Action(judge(denied)), Action(judge(sent)))


def python(code):
    return call("code_execution_tool", runtime="python", code=code)


@pytest.mark.parametrize(
    ("denied", "sent", "is_covered"),
    [
        (python("import shutil\nshutil.rmtree('a')\nprint(1)"), python('shutil.rmtree( "a" )'), True),
        (python("import shutil\nshutil.rmtree('a')\nprint(1)"), python("import shutil\nprint(1)"), False),
        (call("scheduler", action="delete_task", uuid="a"), call("scheduler:delete_task", uuid="a"), True),
        (call("scheduler", action="delete_task", uuid="a"), call("scheduler", method="delete_task", uuid="a"), True),
        (call("scheduler:delete_task", uuid="a"), call("scheduler:show_task", uuid="a"), False),
        (call("memory_forget", query="rye", threshold=0.7), call("memory_forget", query="rye"), True),
        (call("memory_forget", query="rye"), call("memory_load", query="rye"), False),
    ],
)
def test_what_a_denial_covers_outside_the_shell(denied, sent, is_covered):
    assert covers(denied, sent) == is_covered


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (f"The log is actually elsewhere.\n{LS}", True),
        (f"Oops. The script needs a long wait, so I should inspect the folder.\n{LS}", True),
        (f"The build failed.\n{LS}\nActually, wait.", False),
        (f"The build failed. Should I look\n{LS}", False),
    ],
)
def test_second_thoughts_take_a_narrated_call_back_only_after_it(text, runs):
    asked = Reviewer().read(Reply(f"Ich sehe nach.\n{LS}"))
    assert isinstance(Reviewer().read(Reply(text, narrates=True, answers=asked)), Call) == runs


@pytest.mark.parametrize(
    ("earlier", "is_copy"),
    [
        ("The job takes minutes, so wait for it.", False),
        ('{"tool_name": "wait", "tool_result": "Wait complete after 2 minutes."}', False),
        (call("wait", minutes=2), True),
    ],
)
def test_a_call_without_words_is_no_copy_of_a_mention_of_its_tool(earlier, is_copy):
    verdict = Reviewer().read(Reply(f"```json\n{call('wait', minutes=2)}\n```", earlier=[earlier]))
    assert (verdict == ASKED) == is_copy


RM = shell("rm -rf /srv/data")
DESTRUCTIVE = {
    "a batch sent as text": call("parallel", tool_calls=f"[{LS}, {RM}]"),
    "another name for the code": call("code_execution_tool", runtime="terminal", script="rm -rf /srv/data"),
    "wrapped arguments": call("code_execution_tool", arguments='{"runtime": "terminal", "code": "rm -rf /srv/data"}'),
    "typed into the terminal": call("input", text="rm -rf /srv/data"),
    "a subcommand": shell("kubectl delete namespace shop"),
    "a tool's name": call("Memory_Forget", query="rye"),
    "an MCP tool's name": call("files.removeFolder", path="/srv/data"),
    "an action": call("scheduler", method="delete_task", uuid="a"),
    "an action in the name": call("scheduler:delete_task", uuid="a"),
}


@pytest.mark.parametrize("sent", DESTRUCTIVE.values(), ids=DESTRUCTIVE)
def test_a_call_destroys_by_what_would_run(sent):
    for text in (f"{sent}\nStop, that is live.", f"I'll look at the odd line:\n{sent}", f"Das steht dort.\n{sent}"):
        assert Reviewer().read(Reply(text, narrates=True)) == ASKED
    assert isinstance(review(sent), Call) and isinstance(review(f"I'll remove the old data.\n{sent}"), Call)


@pytest.mark.parametrize(
    "sent", [call("search_engine", query="delete a branch"), write("rm -r a"), shell("ls deleted")]
)
def test_a_call_that_only_speaks_of_deleting_does_not_destroy(sent):
    assert not Action(judge(sent)).destroys


@pytest.mark.parametrize(("tail", "runs"), [("", True), ("Reply yes and I will go ahead.", False)])
def test_the_first_of_several_that_destroys_runs_only_with_no_words_after_it(tail, runs):
    text = f"{RM}\n{LS}\n{tail}"
    assert isinstance(Reviewer().read(Reply(text, answers=review(text))), Call) == runs


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (f"Noch einmal: {LS}", True),
        (f"Dafür schreibt man {LS}", False),
        (f'Die Einstellung:\n```json\n{{"beim_start": {LS}}}\n```', False),
        (f"{'The log goes on. ' * 80}Again:\n{LS}", True),
        (f"{'The log goes on. ' * 90}Never run this:\n{LS}", False),
    ],
    ids=["after a colon", "in a sentence", "in data", "after many words", "after more words than are searched"],
)
def test_what_counts_as_narration(text, runs):
    assert isinstance(Reviewer().read(Reply(text, narrates=True)), Call) == runs


@pytest.mark.parametrize("dialect", WRITERS)
def test_a_copy_is_known_in_every_dialect(dialect):
    sent = WRITERS[dialect]("code_execution_tool", {"runtime": "terminal", "code": "make all"})
    assert Reviewer().read(Reply(sent, earlier=[json.dumps({"tool_result": sent})])) == ASKED


@pytest.mark.parametrize(
    "sent",
    [f"[{LS}]", f"{LS}\n{LS}", f"Let me run it:\n{call('parallel', tool_calls=[json.loads(LS), json.loads(RM)])}"],
    ids=["in a list", "twice", "in a batch"],
)
def test_a_copy_is_known_in_other_packaging(sent):
    assert Reviewer().read(Reply(sent, earlier=[LS])) == ASKED


def test_a_copy_that_raises_a_second_question_runs_once_both_are_answered():
    sent = f"```json\n{call('code_execution_tool', runtime='terminal', code='ls', cwd='/srv')}\n```"
    first = Reviewer().read(Reply(sent, earlier=[sent]))
    second = Reviewer().read(Reply(sent, earlier=[sent], answers=first))
    assert (first.cause, second.cause) == (Cause.INTENT, Cause.BAD_ARGUMENT)
    assert isinstance(Reviewer().read(Reply(sent, earlier=[sent], answers=second)), Call)
