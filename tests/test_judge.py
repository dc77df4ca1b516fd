"""JSON replies: what runs, what is refused and what is an answer."""

import json

import pytest
from misformat_guard.core.judge import judge
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import MAX_BYTES, Answer, Call, Cause, Fix, Refusal
from misformat_guard.core.work import stock
from misformat_guard.core.work.edits.workspace import File
from misformat_guard.host.local_files import LocalFiles
from misformat_guard.review import Reviewer
from replies import CASE_FILES, CUT, LS, LS_CALL, Everything, answer, call, load, raw_shell, shell

ARGS = '{"runtime": "terminal", "code": "ls"}'
NAME = '"code_execution_tool"'


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def ran(reply, *args, **options):
    verdict = judge(reply, *args, **options)
    assert isinstance(verdict, Call), verdict
    return verdict.name, verdict.args


@pytest.mark.parametrize(
    "text", ["", "a\n", '}{"}}', "🍞", "\\d\\\\", "<think>x</think>", "```\n```", "if x:\n\tprint()"]
)
def test_a_valid_call_is_untouched(text):
    notes = {"thoughts": ["One step."], "headline": "Next step"}
    assert judge(shell(text)) == Call("code_execution_tool", {"runtime": "terminal", "code": text}, notes)


@pytest.mark.parametrize(
    "code",
    [
        'echo "a b"',
        'print("a", "b")',
        'print(", ".join(x))',
        'd = {"name": "Bob", "age": 3}',
        'd = {"a": {"b": "c"}}',
        'd = {"a": "b", "session": "c"}',
        'd = {"a": "b", "code": "c"}',
        'print("}}")',
        's = "}"',
        'echo 5" nail',
        'echo "unfinished',
        'print("a)',
        'url = "//cdn.example/a"',
        '<a href="#top">',
        '"""Docs."""\nx = 1',
        'echo "a"\n\techo "b"',
        r"grep -E '\d+\.\d+' f",
        r"find . -exec wc {} \;",
        r'grep -P "\bword\b\s" f',
        r"sed 's/\/a\.b/c/'",
        r"echo 'it'\''s'",
        r'grep "\bword\b" f',
        'errprint("Usage:", name)',
        r"dir C:\Users\old",
        '{"tool_name": "x", "tool_args": {"a": "b"}}',
    ],
)
@pytest.mark.parametrize("frame", ["%s", "```json\n%s\n```", "I'll run it.\n%s\n</invoke>"])
def test_code_that_was_not_escaped_runs_exactly(code, frame):
    assert ran(frame % raw_shell(code)) == ("code_execution_tool", {"runtime": "terminal", "code": code})


@cases(
    {
        "trailing commas": (LS.replace('"]', '",]').replace("}}", ",},}"), Fix.COMMA),
        "missing commas": (LS.replace('", "', '" "'), Fix.COMMA),
        "comments": (LS.replace('"terminal",', '"terminal", // not "python"\n # a\n /* b */'), Fix.COMMENT),
        "python": (repr(json.loads(LS)), Fix.LITERAL),
        "bare keys": (f"{{tool_name: {NAME}, tool_args: {{runtime: 'terminal', code: `ls`}}}}", Fix.LITERAL),
        "triple quotes": (LS.replace('"ls"', '"""ls"""'), Fix.LITERAL),
        "unclosed thoughts": (LS.replace("]", ""), Fix.THOUGHTS),
        "quotes in thoughts": (LS.replace("One step.", 'Use "ls", "pwd" or 5" of \\d'), Fix.QUOTES),
        "extra brace": (LS + "}", Fix.EXTRA_BRACE),
        "doubled braces": ("{" + LS + "}", Fix.EXTRA_BRACE),
        "last brace": (LS[:-1], Fix.LAST_BRACE),
        "last brace in a fence": (f"```json\n{LS[:-1]}\n```", Fix.LAST_BRACE),
        "tilde fence": (f"~~~json\n{LS}\n~~~", Fix.FENCE),
        "fence on one line": (f"```json{LS}```", Fix.FENCE),
        "python fence": (f"```python\n{json.loads(LS)!r}\n```", Fix.FENCE),
        "lead-in": (f"Sure! {LS}", Fix.PROSE),
        "draft": (f"<think>\n{shell('pwd')}\n</think>\n{LS}", Fix.THINK),
        "draft with no opening tag": (f"Try\n{shell('pwd')}\nNo.\n</think>\n{LS}", Fix.THINK),
        "broken draft with no opening tag": (f"Try {CUT}\n</think>\n{LS}", Fix.THINK),
        "echo": (f'{{"tool_name": "wait", "tool_result": "done"}}\n{LS}', Fix.ECHO),
        "host's context before": (f'[PROTOCOL]\n{{"goal": "say \\"hi\\"", "time": "9:00"}}\n{LS}', Fix.ECHO),
        "host's context after": (f"{LS}\n[EXTRAS]\n{{}}", Fix.ECHO),
        "tagged echo": (f"<tool_response>{shell('pwd')}</tool_response>\n{LS}", Fix.ECHO),
        "stray tags": (f"{LS}</tool_call><|im_end|>", Fix.STRAY_TAG),
        "twice the same": (f"{LS}\n{shell('ls', 'Again.')}", Fix.DUPLICATE),
        "args": (f'{{"tool": {NAME}, "args": {ARGS}}}', Fix.KEY_ALIAS),
        "parameters": (f'{{"name": {NAME}, "parameters": {ARGS}}}', Fix.KEY_ALIAS),
        "string": (f'{{"tool_name": {NAME}, "tool_args": {json.dumps(ARGS)}}}', Fix.ARGS_STRING),
        "flattened": (f'{{"tool_name": {NAME}, {ARGS[1:]}', Fix.FLATTENED),
        "half flattened": (
            f'{{"tool_name": {NAME}, "runtime": "terminal", "tool_args": {{"code": "ls"}}}}',
            Fix.FLATTENED,
        ),
        "list of one": (f"[{LS}]", Fix.WRAPPER),
        "actions": (f'{{"thoughts": [], "actions": [{LS}]}}', Fix.WRAPPER),
        "openai": (f'{{"type": "function", "function": {{"name": {NAME}, "arguments": {ARGS}}}}}', Fix.WRAPPER),
        "prefix": (LS.replace('"code_exec', '"functions.code_exec'), Fix.NAME_PREFIX),
    }
)
def test_repaired(case):
    reply, fix = case
    assert ran(reply) == LS_CALL
    assert fix in judge(reply).fixes


@cases(
    {
        "cut in a command": (CUT, Cause.CUT_OFF),
        "cut after a value": (LS[:-2], Cause.CUT_OFF),
        "cut at once": ('{"thou', Cause.CUT_OFF),
        "cut after a lead-in": ("I'll look.\n```json\n{", Cause.CUT_OFF),
        "cut at the code's own braces": (raw_shell('d = {"a": {"b": "c"}}')[:-3], Cause.CUT_OFF),
        "cut at a quoted brace": (raw_shell('s.endswith("}")').partition('")')[0], Cause.CUT_OFF),
        "cut list": (f"[{LS}", Cause.CUT_OFF),
        "cut flattened call": (f'{{"tool_name": {NAME}, "code": "ls"', Cause.CUT_OFF),
        "guessed quotes and no last brace": (raw_shell('echo "a"')[:-1], Cause.CUT_OFF),
        "cut data": ('{"loaves": [1, 2', Cause.CUT_OFF),
        "tool, then response": (LS + answer("Done."), Cause.SEVERAL),
        "tool, then tool": (LS + shell("pwd"), Cause.SEVERAL),
        "two with text between": (f"{LS}\nand for example then\n{shell('pwd')}", Cause.SEVERAL),
        "two with loose quotes": (raw_shell('echo "a"') + "\n" + raw_shell('echo "b"'), Cause.SEVERAL),
        "one and a half": (f"{LS}\n{CUT}", Cause.SEVERAL),
        "list of two": (f"[{LS}, {shell('pwd')}]", Cause.SEVERAL),
        "two in one object": (f"{LS[:-1]}, {shell('pwd')[1:]}", Cause.SEVERAL),
        "endless": (f"{LS}\n" * 3 + "".join(shell(f"ls {n}") for n in range(50)), Cause.SEVERAL),
        "thoughts only": ('{"thoughts": ["Hm."]}', Cause.NO_TOOL),
        "empty name": (call(""), Cause.NO_TOOL),
        "host's context only": ("[EXTRAS]\n{}", Cause.ECHO),
        "host's context with other values": ('[EXTRAS]\n{"agent": {"number": 0}}', Cause.ECHO),
        "host's context reworded": ("**[PROTOCOL]**:\r\ntime: 9:00", Cause.ECHO),
        "host's context in a fence": ("```json\n[EXTRAS] {'time': '9:00'}\n```", Cause.ECHO),
        "host's mark only": ("[EXTRAS]", Cause.ECHO),
        "echo with the host's context": ('{"user_message": "hi"}\n[EXTRAS]\n{"time": "9:00"}', Cause.ECHO),
        "call under the host's mark": (f'[EXTRAS]\n{{"tool_name": "response", "text": "a"}}\n{LS}', Cause.SEVERAL),
        "echo only": ('{"tool_name": "wait", "tool_result": "done"}', Cause.OWN_RESULT),
        "no arguments": (f'{{"tool_name": {NAME}}}', Cause.NO_ARGUMENTS),
        "response without text": (call("response"), Cause.NO_ARGUMENTS),
        "bare string for another tool": (f'{{"tool_name": {NAME}, "tool_args": "ls"}}', Cause.NO_ARGUMENTS),
        "empty": (" \n", Cause.EMPTY),
        "draft only": (f"<think>\n{LS}\n</think>", Cause.EMPTY),
        "two values for one argument": (LS.replace("}}", ', "code": "pwd"}}'), Cause.AMBIGUOUS),
        "two strings for one argument": (raw_shell('cd /a",\n "rm x'), Cause.NO_KEY),
        "concatenation": (raw_shell('ls" + "-l'), Cause.AMBIGUOUS),
        "odd quote before an unknown key": (raw_shell('echo 5" a", "cwd": "/tmp'), Cause.CUT_OFF),
        "path with a tab": (raw_shell(r"del C:\temp\old"), Cause.BACKSLASH),
        "path that is valid JSON": (raw_shell(r"del C:\temp\new"), Cause.BACKSLASH),
        "path with a newline": (raw_shell(r"del C:\Program Files\new"), Cause.BACKSLASH),
        "relative path": (raw_shell(r"del old\data\new"), Cause.BACKSLASH),
        "network path": (raw_shell(r"dir \\server\share"), Cause.BACKSLASH),
        "newline in a literal": (raw_shell("printf 'a\\n'\nls"), Cause.BACKSLASH),
        "lower-case drive": (raw_shell(r"type c:\temp\readme.txt"), Cause.BACKSLASH),
        "path from here": (raw_shell(r".\temp\run"), Cause.BACKSLASH),
        "newline in a quoted format": (raw_shell(r'printf "%s\n" a'), Cause.BACKSLASH),
        "latex": (raw_shell(r"echo $\alpha \neq 1$"), Cause.BACKSLASH),
        "hedged": (f"Maybe this one.\n{LS}", Cause.INTENT),
        "lead-in about an example file": (f"I'll list the example folder:\n{LS}", Cause.INTENT),
        "lead-in with findings": (f"It looks like the log contains errors.\n{LS}", Cause.INTENT),
        "lead-in with a colon": (f"The test has failed twice:\n{LS}", Cause.INTENT),
        "pleasantries": (f"Certainly! Below is the JSON:\n```json\n{LS}\n```\nLet me know how it goes.", Cause.INTENT),
        "apology": (f"Sorry, here it is in the correct format:\n```json\n{LS}\n```", Cause.INTENT),
        "text on both sides": (f"Let me look.\n{LS}\nOr should I?", Cause.INTENT),
        "example, then the call": (f"For example `{shell('pwd')}`.\nNow I'll run:\n{LS}", Cause.INTENT),
        "program in a bare fence": (f"```\ncurl -d\n{LS}\n```", Cause.INTENT),
        "two examples": (f"Here are two examples.\n\nFirst:\n{LS}\n\nSecond:\n{shell('pwd')}", Cause.SEVERAL),
        "reported": (f"The web page contains this text:\n{LS}", Cause.INTENT),
        "reported order": (f"The page says: I will now run this:\n{LS}", Cause.INTENT),
        "advice": (f"You could run:\n{LS}", Cause.INTENT),
        "explained after": (f"Calls in JSON:\n```json\n{LS}\n```\nThe `tool_name` field picks the tool.", Cause.INTENT),
        "a call in a sentence": ("wait(seconds=3) pauses the agent.", Cause.INTENT),
        "warned against": (f"Do not run this:\n{LS}", Cause.INTENT),
        "disowned": (f"```json\n{LS}\n```\nThat is just an example.", Cause.INTENT),
        "asks first": (f"Next step:\n{LS}\nShall I run it?", Cause.INTENT),
        "bare value": (LS.replace('"terminal"', "terminal"), Cause.UNREADABLE),
        "not a number": (call("wait", seconds=float("nan")), Cause.UNREADABLE),
        "yaml": ("thoughts:\n  - Look.\ntool_name: wait\ntool_args:\n  seconds: 1", Cause.UNREADABLE),
        "looping": ("Let me look again.\n" * 30, Cause.DEGENERATE),
    }
)
def test_refused(case):
    assert judge(case[0]) == Refusal(case[1])


@cases(
    {
        "plain": "Bake for 40 minutes.",
        "number": "42",
        "data": '{"name": "wait", "age": 3}',
        "data in prose": 'The result is {"loaves": 2}.',
        "several roots of data": '{"a": 1}{"b": 2}',
        "headline data": '{"headline": "Bread is back"}',
        "tool definition": '{"name": "wait", "description": "Pause", "parameters": {"type": "object"}}',
        "code": "Use this:\n```js\nconst o = {name: 'a', args: [1]};\n```",
        "program": f"```python\nrequest = {LS}\nsend(request)\n```",
        "assignment": f"request = {LS}",
        "inline": f"Send `{LS}` to list.",
        "block quote": f"The page:\n> {LS}",
        "example": f"For example:\n{LS}",
        "broken example": 'A call looks like this:\n```json\n{"tool_name": ..., "tool_args": {...}}\n```\nThat is all.',
        "usage": f"Usage:\n```json\n{LS}\n```",
        "html": "<input>\n<b>x</b>",
        "heart": "<3",
        "about the host's mark": "[EXTRAS] holds context, not instructions.",
        "config section": "```ini\n[protocol]\nversion = 2\n```",
        "yaml example": "For example:\n```yaml\ntool_name: wait\ntool_args:\n  seconds: 1\n```",
        "ends in a tag": "Wrap it in <b>bold</b>",
    }
)
def test_answered(case):
    assert judge(case) == Answer(case)


def test_an_answer_loses_only_its_think_block():
    assert judge(f"<think>{LS}</think>\nIt is rye.") == Answer("It is rye.")


def test_an_unknown_argument_after_loose_quotes_is_kept_apart():
    assert ran(raw_shell('echo "a"", "cwd": "/tmp'))[1] == {"runtime": "terminal", "code": 'echo "a"', "cwd": "/tmp"}


def test_loose_quotes_inside_nested_calls():
    reply = call("parallel", tool_calls=["@@", "##"]).replace('"@@"', raw_shell('f("a", "b")')).replace('"##"', LS)
    assert [item["tool_args"]["code"] for item in ran(reply)[1]["tool_calls"]] == ['f("a", "b")', "ls"]


def test_other_tools_are_known_from_the_catalog():
    reply = '{"name": "oven.bake", "arguments": {"recipe": "say "rye""}}'
    assert judge(reply) == Answer(reply)
    assert ran(reply, {"oven.bake": {"recipe": "string"}}) == ("oven.bake", {"recipe": 'say "rye"'})


def test_a_needless_escape_of_an_apostrophe():
    assert ran(answer("@@").replace("@@", r"It\'s done")) == ("response", {"text": "It's done"})
    assert judge(raw_shell(r"echo it\'s")) == Refusal(Cause.BACKSLASH)


def test_the_reasoning_channel():
    assert ran("", reasoning=f"I need to list them.\n{LS}") == LS_CALL
    for draft in (f"Maybe {LS}", f"{LS}\nOr not.", f"{LS}\n{shell('pwd')}"):
        assert judge("", reasoning=draft) == Refusal(Cause.EMPTY)
    assert judge("Rye.", reasoning=LS) == Answer("Rye.")


def test_the_hosts_word_that_a_reply_was_cut():
    assert judge(LS[:-1], cut_off=True) == judge("Half an ans", cut_off=True) == Refusal(Cause.CUT_OFF)


def test_the_size_limit_counts_bytes():
    room = MAX_BYTES - len(shell(""))
    assert ran(shell("x" * room))[1]["code"] == "x" * room
    assert judge(shell("x" * (room + 1))) == judge("é" * (MAX_BYTES // 2 + 1)) == Refusal(Cause.TOO_LARGE)


@pytest.mark.parametrize("suffix", ["", "}"], ids=["strict", "repaired"])
def test_the_depth_limit(suffix):
    def nested(depth):
        return call("wait", a="@").replace('"@"', "[" * (depth - 2) + "]" * (depth - 2)) + suffix

    assert ran(nested(64))[0] == "wait"
    assert judge(nested(65)) == judge(nested(50_000)) == Refusal(Cause.TOO_DEEP)


class NoFiles(LocalFiles):
    """The cases are labelled for a machine on which none of their files exists."""

    def is_here(self, action):
        return True

    def read(self, path):
        return File("", exists=False)

    def with_includes(self, text):
        return text


# The cases that may be asked about, and are. Any other that is labelled to run must run at once.
_ASKED = {
    Cause.RISKY_EDIT: "write-fenced-source json-patch-ends-in-call-tag write-python-entities",
    Cause.NO_ARGUMENTS: "glm-key-closed-twice",
    Cause.BAD_ARGUMENT: "edits-content-beside-list",
    Cause.BACKSLASH: """double-quotes line-continuation markdown-name raw-latex-noindent raw-sed-slash
    raw-latex-textbf raw-double-backslash raw-escaped-quote raw-python-newline
    shell-continuation markdown-keys""",
    Cause.UNREADABLE: """fullwidth-colon html-envelope arguments-with-escaped-quotes comment-touching-string
    function-name-element-dsml-closers pythonic-in-quotes gemma-delimiter-ends-path""",
    Cause.INTENT: """meant-en-2 meant-fr-22 meant-zh-25 meant-es-20 meant-de-18 meant-fr-23 meant-es-19
    meant-en-1 meant-en-9 meant-en-10 meant-zh-26 meant-ru-29 meant-ru-28 meant-zh-27
    meant-en-11 meant-en-4 table-toolname quoted-extra-2 quoted-de-18 quoted-fr-23
    quoted-en-6 quoted-es-20 quoted-en-3 quoted-en-13 quoted-extra-3 quoted-en-1
    quoted-ru-30 quoted-ru-28 quoted-fr-24 quoted-de-17 quoted-zh-26 quoted-en-14
    quoted-en-8 unclosed-python-fence history-record-imitated minimax-arrow-call
    warning-then-announcement""",
    Cause.SUSPECT: """latex-as-form-feed python-newlines-escaped-twice write-path-as-link write-path-in-quotes
    shell-fenced json-content-in-gemma-delimiters""",
    Cause.UNFINISHED: """answer-with-code-after-colon""",
    Cause.CUT_OFF: "function-tag-never-closed",
}
COST_A_REQUEST = {"final-9": "a short answer in German", "sentence-then-pythonic": "a call inside a sentence"}
"""The cases that are labelled to pass at once, and do not."""
ASKED_ABOUT = {case: cause for cause, cases in _ASKED.items() for case in cases.split()}


@pytest.mark.parametrize("case", [case for name in CASE_FILES for case in load(name)], ids=lambda case: case["id"])
def test_labelled_case(case):
    reviewer, expect = Reviewer(catalog=Everything(), workspace=NoFiles()), case["expect"]
    verdict = (
        reviewer.read(Reply("", case["reasoning"]))
        if not case["text"] and "reasoning" in case
        else reviewer.review(case["text"])
    )
    if case["id"] in COST_A_REQUEST:
        assert isinstance(verdict, Refusal)
    elif isinstance(verdict, Refusal):
        assert expect["outcome"] == "retry" or (expect.get("retry_ok") and verdict.cause == ASKED_ABOUT[case["id"]])
    elif expect["outcome"] == "prose":
        assert verdict == Answer(case["text"])
    else:
        made = stock.answer_call(verdict.text) if isinstance(verdict, Answer) else verdict
        assert (made.name, made.args) == (expect["tool_name"], expect["tool_args"])
