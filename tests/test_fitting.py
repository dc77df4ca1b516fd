"""A call fits its tool before it runs."""

import json

import damage
import pytest
from misformat_guard import schemas
from misformat_guard.core import catalog
from misformat_guard.core.replies.calls import fitting
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.replies.signatures import stock_table
from misformat_guard.core.verdict import Call, Cause, Fault, Fix, Refusal
from misformat_guard.review import Reviewer, review
from misformat_guard.rules import default_rules
from replies import LS_CALL, Everything, call, load, write

SHELL, LS = LS_CALL
TOOLS = Everything({"oven.bake": {"heat": "integer"}, "oven.open": {}, "door.open": {}, "no_prompt": {}})
EDIT = {"from": 1, "content": "a"}


def fit(name, args, tools=TOOLS):
    return Reviewer(catalog=tools).read(Reply(json.dumps({"tool_name": name, "tool_args": args})))


@pytest.mark.parametrize(
    "name",
    [
        *("Code_Execution_Tool", "code-execution-tool", "CodeExecutionTool", "code_execution", "code execution tool"),
        *(SHELL * 2, f"{SHELL}.{SHELL}", f"default_api.{SHELL}", f"agent_zero:{SHELL}", f"mcp__a0__{SHELL}"),
        f"{SHELL}.terminal",
    ],
)
def test_a_name_with_one_meaning(name):
    assert fit(name, LS) == Call(SHELL, LS, fixes=frozenset({Fix.TOOL_NAME}))


@pytest.mark.parametrize(
    ("name", "meant"),
    [("bake", "oven.bake"), ("oven_bake", "oven.bake"), ("mcp__oven__bake", "oven.bake"), ("skills", "skills_tool")],
)
def test_other_names_with_one_meaning(name, meant):
    assert fit(name, {}).name == meant


def test_an_action_in_the_name():
    assert fit("text_editor.read", {"path": "a"}).args == {"action": "read", "path": "a"}
    assert fit("text_editor:read", {"path": "a"}) == Call("text_editor:read", {"path": "a"})
    assert fit("text_editor.read", {"action": "write", "path": "a", "content": ""}) == Refusal(Cause.AMBIGUOUS)
    assert review('{"tool_name": "skills_tool:list"}').args == {}


@pytest.mark.parametrize(
    ("name", "likeliest"),
    [
        ("memory_remove", "memory_"),
        ("serch_engine", "search_engine"),
        ("bash", SHELL),
        ("read_file", "text_editor"),
        ("open", ""),
        ("oven.wait", ""),
        ("text_editor.wait", ""),
    ],
)
def test_any_other_name_is_refused_with_the_likeliest_first(name, likeliest):
    refusal = fit(name, {})
    assert refusal == Refusal(Cause.UNKNOWN_TOOL) and refusal.detail.values["tools"].startswith(likeliest)


def test_the_list_of_names_is_bounded():
    crowd = Everything({f"server.tool_number_{n}": {} for n in range(500)})
    assert len(fit("bash", {}, crowd).detail.values["tools"]) <= fitting.MAX_NAMES + 5


@pytest.mark.parametrize("name", ["bash", "oven.wait"])
def test_without_a_host_an_unknown_name_passes(name):
    assert review(call(name, x=1)).name == name


MENDED = {
    "synonym": (SHELL, {"runtime": "terminal", "cmd": "ls"}, LS, Fix.ARGUMENT_NAME),
    "case": (SHELL, {"Runtime": "terminal", "CODE": "ls"}, LS, Fix.ARGUMENT_NAME),
    "optional, by style": ("wait", {"seconds": 1, "Minutes": 2}, {"seconds": 1, "minutes": 2}, Fix.ARGUMENT_NAME),
    "two synonyms": (
        "text_editor",
        {"action": "write", "filePath": "a", "text": "b"},
        {"action": "write", "path": "a", "content": "b"},
        Fix.ARGUMENT_NAME,
    ),
    "an answer": ("response", {"answer": "Rye."}, {"text": "Rye."}, Fix.ARGUMENT_NAME),
    "a tool with defaults": ("input", {"text": "y", "session": 1}, {"keyboard": "y", "session": 1}, Fix.ARGUMENT_NAME),
    "input": (SHELL, {"input": LS}, LS, Fix.ARGS_WRAPPED),
    "twice over": (SHELL, {"args": {"arguments": LS}}, LS, Fix.ARGS_WRAPPED),
    "in part": (SHELL, {"runtime": "terminal", "arguments": {"code": "ls"}}, LS, Fix.ARGS_WRAPPED),
    "envelope": (SHELL, {"thoughts": ["a"], "tool_name": SHELL, "tool_args": LS}, LS, Fix.ARGS_WRAPPED),
    "answer in an envelope": (
        "response",
        {"tool_name": "response", "tool_args": {"text": "a"}},
        {"text": "a"},
        Fix.ARGS_WRAPPED,
    ),
    "broken native arguments": ("no_prompt", {"arguments": '{"a": "say "b"",}'}, {"a": 'say "b"'}, Fix.QUOTES),
    "flag": (SHELL, {**LS, "allow_running": " FALSE"}, {**LS, "allow_running": False}, Fix.ARGUMENT_TYPE),
    "null for a number": (SHELL, {**LS, "session": None}, LS, Fix.ARGUMENT_TYPE),
    "fraction": ("wait", {"seconds": "0.5"}, {"seconds": 0.5}, Fix.ARGUMENT_TYPE),
    "choice": ("notify_user", {"message": "a", "priority": "10"}, {"message": "a", "priority": 10}, Fix.ARGUMENT_TYPE),
    "list in a string": ("vision_load", {"paths": "['a', 'b']"}, {"paths": ["a", "b"]}, Fix.ARGUMENT_TYPE),
    "one item": ("vision_load", {"path": "a b.png"}, {"paths": ["a b.png"]}, Fix.ARGUMENT_TYPE),
    "one object": (
        "text_editor",
        {"action": "patch", "path": "a", "edits": EDIT},
        {"action": "patch", "path": "a", "edits": [EDIT]},
        Fix.ARGUMENT_TYPE,
    ),
    "in a batch": (
        "parallel",
        {"tool_calls": [{"tool_name": "Search-Engine", "tool_args": {"q": "a"}}]},
        {"tool_calls": [{"tool_name": "search_engine", "tool_args": {"query": "a"}}]},
        Fix.TOOL_NAME,
    ),
}


@pytest.mark.parametrize("case", MENDED)
def test_mended(case):
    name, sent, meant, fix = MENDED[case]
    verdict = fit(name, sent)
    assert repr(verdict.args) == repr(meant) and fix in verdict.fixes


@pytest.mark.parametrize(
    ("name", "args"),
    [
        (SHELL, {**LS, "session": "0", "command": "pwd", "why": 1}),
        (SHELL, {"runtime": "Output "}),
        ("text_editor", {"method": "write", "path": "1", "content": "[1]"}),
        ("text_editor", {"action": "patch", "path": "a", "old_text": "b", "new_text": "", "edits": None}),
        ("text_editor", {"action": "append", "path": "a"}),
        ("memory_save", {"text": "a", "input": {"by": "me"}}),
        ("parallel", {"job_ids": "a1"}),
        ("no_prompt", {"input": {"a": "false"}}),
        ("no_prompt", {"arguments": '{"a": 1}'}),
        ("oven.bake", {"heat": "hot"}),
    ],
)
def test_what_fits_or_is_not_known_keeps_its_values(name, args):
    assert fit(name, args) == Call(name, args)


REFUSED = {
    "no content": ("text_editor", {"action": "write", "path": "a", "notes": "b"}, Fault.MISSING, "content"),
    "null content": ("text_editor", {"action": "write", "path": "a", "content": None}, Fault.MISSING, "content"),
    "action in the name": ("text_editor:write", {"path": "a"}, Fault.MISSING, "content"),
    "two candidates": (SHELL, {"runtime": "python", "command": "a", "script": "b"}, Fault.MISSING, "code"),
    "no action": ("text_editor", {"path": "a", "content": "b"}, Fault.MISSING, "action"),
    "another tool's envelope": ("search_engine", {"name": "wait", "arguments": {"query": "a"}}, Fault.MISSING, "query"),
    "object for text": ("text_editor", {"action": "write", "path": "a", "content": {}}, Fault.WRONG_TYPE, "content"),
    "list for text": ("memory_delete", {"ids": ["a"]}, Fault.WRONG_TYPE, "ids"),
    "word for a flag": (SHELL, {**LS, "reset": "maybe"}, Fault.WRONG_TYPE, "reset"),
    "word for a number": (SHELL, {**LS, "session": "main"}, Fault.WRONG_TYPE, "session"),
    "one item or two": ("vision_load", {"paths": "a.png, b.png"}, Fault.WRONG_TYPE, "paths"),
    "broken list": ("vision_load", {"paths": '["a.png", "b'}, Fault.WRONG_TYPE, "paths"),
    "runtime": (SHELL, {"runtime": "ruby", "code": "ls"}, Fault.NOT_OFFERED, "runtime"),
    "choice": ("notify_user", {"message": "a", "type": "alert"}, Fault.NOT_OFFERED, "type"),
    "in a batch": (
        "parallel",
        {"tool_calls": [{"tool_name": "search_engine", "tool_args": {}}]},
        Fault.MISSING,
        "query",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_the_fault_and_a_call_that_fits(case):
    name, args, fault, argument = REFUSED[case]
    detail = fit(name, args).detail
    assert (detail.fault, detail.values["argument"]) == (fault, argument)
    assert fitting.fit(detail.example, TOOLS) == detail.example and argument in detail.example.args


def test_native_arguments_that_were_cut_off():
    assert fit(SHELL, {"arguments": '{"runtime": "terminal", "code": "rm -r /tmp'}) == Refusal(Cause.CUT_OFF)


@pytest.mark.parametrize(
    "reply",
    [
        '{"thoughts": [], "function": "wait"}',
        '{"tool_name": ["wait"]}',
        '{"tool_args": {"tool_name": "wait"}}',
        '{"tool_name": "wait:"}',
    ],
)
def test_a_reply_that_names_a_tool_is_not_told_that_it_named_none(reply):
    assert review(reply) == Refusal(Cause.UNREADABLE)


DAMAGED = {
    Fault.OMISSION: [
        "a = 1\n# ... existing code ...\nb = 2\n",
        "<p>\n  <!-- rest of the page unchanged -->\n",
        "a\n... rest unchanged ...\n",
        "f();\n/* ... (other functions remain the same) */\n",
        "a\n// Rest of the code remains the same\n",
    ],
    Fault.TRUNCATED: [
        "a = [1,\n[truncated]\n",
        "a... (output truncated)",
        "a\n<<\n512 CHARACTERS REMOVED TO SAVE SPACE\n>>\nb",
    ],
    Fault.ESCAPED_TWICE: ['import os\\n\\nprint("a")\\n'],
    Fault.SWALLOWED_ESCAPE: ["$\frac{a}{b}$", "\begin{document}", "re.compile(r'\bword\b')"],
}
SOUND = [
    "def f(): ...\n# The rest of the beds are listed in beds.txt\n",
    "# the rest of the line is a comment\n",
    "print('[truncated]')\n",
    '{"a": "b\\nc\\nd\\n"}',
    "a\\nb",
    "a\n\f\nb\n",
]


@pytest.mark.parametrize(("fault", "content"), [(fault, text) for fault, texts in DAMAGED.items() for text in texts])
def test_damaged_content_is_asked_about_once(fault, content):
    asked = review(write(content))
    assert (asked.cause, asked.detail.fault) == (Cause.SUSPECT, fault)
    assert Reviewer().read(Reply(write(content), answers=asked)).args["content"] == content
    assert (
        Reviewer().read(Reply(write("x" + content), answers=review(write("y\b(").replace("a.txt", "b.txt")))) == asked
    )
    assert review(call("parallel", tool_calls=[json.loads(write(content))])) == asked


@pytest.mark.parametrize("content", SOUND)
def test_sound_content_is_not(content):
    assert review(write(content)).args["content"] == content


def test_real_files_pass_untouched():
    texts = [path.read_text("utf-8", "replace") for paths in damage.sources().values() for path in paths[:150]]
    verdicts = [Reviewer().read(Reply(write(text))) for text in texts]
    assert [verdict.args["content"] for verdict in verdicts] == texts


def test_switched_off_only_the_reading_is_left():
    reviewer = Reviewer(default_rules(check_calls=False, check_edits=False), TOOLS)
    for case in load("tools.jsonl"):
        if case["id"] in ("boolean-as-string", "name-invented", "write-omission-js", "write-without-content"):
            assert reviewer.review(case["text"]).args == json.loads(case["text"])["tool_args"]


def test_a_prompt_yields_only_what_it_states():
    prompt = """### bake
Actions:
- `start`: heat up
- `stop`: cool down

args: `action`, optional `fan`
{"tool_name": "bake", "tool_args": {"action": "start", "fan": true, "trays": [1]}}"""
    strict = "### slice\n- `loaf` (required): which one\n- `width`: required if thick"
    tools = catalog.from_prompts([prompt, strict])
    assert {name: set(arguments) for name, arguments in tools.items()} == {
        "bake": {"action", "fan", "trays"},
        "slice": {"loaf", "width"},
    }
    assert fit("bake", {"Fan": "false", "trays": "[2]"}, tools).args == {"fan": False, "trays": [2]}
    assert fit("bake", {"action": "grill", "fan": "low"}, tools).fixes == frozenset()
    assert fit("slice", {"width": 1}, tools).detail.values["argument"] == "loaf"


def test_a_refusal_shows_the_call_to_the_one_tool_that_is_akin():
    assert fit("web_search", {"query": "rye"}).detail.example == Call("search_engine", {"query": "rye"})
    assert fit("bash", {"command": "ls"}).detail.example == Call(SHELL, {"code": "...", "runtime": "terminal"})
    assert fit("memory", {"query": "rye"}).detail.example is fit("send_mail", {"to": "a"}).detail.example is None


@pytest.mark.parametrize("name", ["prod_server.code_execution_tool", "staging__code_execution_tool"])
def test_a_namespace_that_may_be_another_machine_is_not_dropped(name):
    assert fitting.fit(Call(name, {"runtime": "terminal", "code": "ls"}), Everything()).cause == Cause.UNKNOWN_TOOL


TUTORIAL = "# Patching\n\nChange it so:\n\n```js\n// ... existing code ...\nrun();\n```\n"


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("text_editor", {"action": "patch", "path": "a", "old_text": 8080, "new_text": 8081}),
        ("text_editor", {"action": "write", "path": "a", "content": "b", "line_from": "", "edits": "none"}),
        ("text_editor", {"action": "write", "path": "a.md", "content": TUTORIAL}),
        ("wait", {"until": "2030-01-01 09:00", "seconds": ""}),
        ("search_engine", {"query": 1984}),
    ],
)
def test_what_the_tools_source_takes_runs_at_once(name, args):
    assert fit(name, args) == Call(name, args)


SURELY_FAIL = {"no content", "null content", "action in the name", "two candidates", "no action", "object for text"}
SURELY_FAIL |= {"list for text", "word for a flag", "word for a number", "runtime"}


@pytest.mark.parametrize("case", REFUSED)
def test_sent_again_a_call_runs_unless_the_tool_would_surely_fail(case):
    name, args, _, _ = REFUSED[case]
    again = Reviewer(catalog=TOOLS).read(Reply(Call(name, args).to_json(), answers=fit(name, args)))
    assert isinstance(again, Refusal) if case in SURELY_FAIL else again.args == args


def test_a_zero_that_the_editor_would_drop_is_refused_for_good():
    refusal = fit("text_editor", {"action": "patch", "path": "a", "old_text": 1, "new_text": 0})
    assert refusal.cause == Cause.BAD_ARGUMENT and not refusal.asks_once


def test_the_later_hosts_memory_tool_saves_no_empty_memory():
    tools = Everything(stock_table.LATER)
    assert fit("memory", {"action": "save", "content": "rye"}, tools).args == {"action": "save", "text": "rye"}
    assert not fit("memory", {"action": "save"}, tools).asks_once


WRITE, PATCH = {"action": "write", "path": "a", "content": "b"}, {"action": "patch", "path": "a"}


@pytest.mark.parametrize(
    ("name", "args", "outcome"),
    [
        *(("text_editor", WRITE | more, "refused") for more in ({"mode": "a"}, {"insert_line": 0}, {"oldText": "c"})),
        *(("text_editor", WRITE | more, "asked") for more in ({"position": "end"}, {"dry_run": True})),
        *(("text_editor", WRITE | more, "runs") for more in ({"append": "false"}, {"mode": "w"}, {"encoding": "utf8"})),
        *(("text_editor", WRITE | more, "asked") for more in ({"offset": "10"}, {"lines": [3, 5]}, {"anhängen": "ja"})),
        *(("text_editor", WRITE | more, "asked") for more in ({"overwrite": "no"}, {"options": {"append": True}})),
        *(("text_editor", WRITE | more, "asked") for more in ({"encoding": "base64"}, {"mode": "auto"})),
        *(("text_editor", WRITE | more, "runs") for more in ({"append": "no"}, {"method": "write"}, {"text": "b"})),
        *(("text_editor", WRITE | more, "runs") for more in ({"description": "A list."}, {"language": "python"})),
        ("text_editor", WRITE | {"tags": ["a", "b c"]}, "runs"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "to": 2, "replacement_text": "a"}]}, "asked"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "to_line": "3", "content": "a"}]}, "asked"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "old_text": "a", "new_text": "b"}]}, "asked"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "to": 2, "old_text": "a", "new_text": "b"}]}, "runs"),
        ("text_editor", PATCH | {"old_text": "a", "new_text": "", "content": "b"}, "refused"),
        ("text_editor", PATCH | {"old_text": "a", "new_text": "b", "content": "b"}, "runs"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "to": 2, "old_text": "a"}]}, "refused"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "end": 4, "content": "a"}]}, "asked"),
        ("text_editor", PATCH | {"edits": [{"from": 2, "to": 2, "action": "delete"}]}, "runs"),
        ("text_editor", PATCH | {"old_text": "a", "new_text": "b", "insert_after": True}, "asked"),
        ("code_execution_tool", {"runtime": "terminal", "code": "rm *", "cwd": "/tmp/a"}, "asked"),
        ("code_execution_tool", {"runtime": "terminal", "code": "make", "timeout": 9}, "runs"),
        ("memory_forget", {"query": "rye", "dry_run": True}, "asked"),
    ],
)
def test_an_argument_that_the_tool_would_ignore(name, args, outcome):
    first = Reviewer().read(Reply(call(name, **args)))
    again = Reviewer().read(Reply(call(name, **args), answers=first)) if isinstance(first, Refusal) else first
    assert ("runs" if isinstance(first, Call) else "asked" if isinstance(again, Call) else "refused") == outcome


def test_a_model_that_wants_to_append_is_not_shown_a_write():
    assert fit("text_editor", {"path": "a", "content": "b", "append": True}).detail.example is None
    assert fit("text_editor", {"path": "a", "content": "b"}).detail.example.args == WRITE


@pytest.mark.parametrize(
    "schema",
    [
        {"required": ["heat", "door", "time"]},
        {
            "$schema": "http://json-schema.org/draft-03/schema#",
            "properties": {name: {"required": True} for name in ("heat", "door", "time")},
        },
    ],
    ids=["as a list", "as flags"],
)
def test_each_argument_that_a_schema_misses_is_named_once(schema):
    pytest.importorskip("jsonschema")
    assert [each.argument for each in schemas.signature(schema).problems({"door": 1})] == ["heat", "time"]


@pytest.mark.parametrize("args", [{"ids": ["a", "b"]}, {"ids": "a", "dry_run": True}])
def test_the_merged_memory_tool_gets_no_list_and_no_trial_run(args):
    verdict = Reviewer(catalog=Everything(stock_table.LATER)).review(call("memory", action="delete", **args))
    assert verdict == Refusal(Cause.BAD_ARGUMENT)
