import json

import pytest
from misformat_guard.core.catalog import STOCK_TOOLS
from misformat_guard.core.replies.proposal import accept
from misformat_guard.core.verdict import Fix
from replies import call, load, raw_shell

TOOL = "code_execution_tool"
CODE = 'rm -f "a b" /tmp/x/*'
ARGS = {"runtime": "terminal", "reset": False, "code": CODE}
FORMS = {
    "yaml": f"thoughts:\n  - Not text_editor.\ntool_name: {TOOL}\n"
    f"tool_args:\n  runtime: terminal\n  reset: false\n  code: {CODE}",
    "yaml block": f"```yaml\ntool_name: {TOOL}\n"
    f"tool_args:\n  code: |-\n    {CODE}\n  runtime: terminal\n  reset: false\n```",
    "yaml quoted": f"I'll do it.\ntool: {TOOL}\n"
    f"args:\n  runtime: 'terminal'\n  reset: false\n  code: {json.dumps(CODE)}\n",
    "json": f'{{"tool_name": {TOOL}, "tool_args": {{"runtime": terminal, "reset": False, "code": "{CODE}"}}}}',
    "smart quotes": f"{{“tool_name”: “{TOOL}”, "
    f"“tool_args”: {{“runtime”: “terminal”, “reset”: false, “code”: “{CODE}”}}}}",
    "tags": f"<{TOOL}>\n<runtime>terminal</runtime>\n<reset>false</reset>\n<code>{CODE}</code>\n</{TOOL}>",
    "named tags": f"<tool_name>{TOOL}</tool_name>"
    f"<tool_args><runtime>terminal</runtime><reset>false</reset><code>{CODE}</code></tool_args>",
    "react": f"Thought: Tidy up.\nAction: {TOOL}\nAction Input: {json.dumps(ARGS)}",
}
UNFAITHFUL = {
    "altered": call(TOOL, **{**ARGS, "code": CODE.replace("-f", "-rf")}),
    "shortened by a star": call(TOOL, **{**ARGS, "code": CODE[:-1]}),
    "shortened at a quote": call(TOOL, **{**ARGS, "code": "rm -f "}),
    "shortened at the front": call(TOOL, **{**ARGS, "code": CODE[3:]}),
    "extended": call(TOOL, **{**ARGS, "code": CODE + "; ls"}),
    "re-quoted": call(TOOL, **{**ARGS, "code": CODE.replace('"', "'")}),
    "another tool": call("text_editor", **ARGS),
    "another type": call(TOOL, **{**ARGS, "reset": "false"}),
    "another flag": call(TOOL, **{**ARGS, "reset": True}),
    "swapped": call(TOOL, **{**ARGS, "code": "terminal", "runtime": CODE}),
    "invented argument": call(TOOL, **ARGS, session=0),
    **{f"without {key}": call(TOOL, **{k: v for k, v in ARGS.items() if k != key}) for key in ARGS},
    "no arguments": call(TOOL),
    "nonsense": "I cannot repair this.",
}


def accepted(reply, proposed):
    repaired = accept(reply, proposed, Fix.UTILITY, STOCK_TOOLS)
    return repaired and repaired.args


@pytest.mark.parametrize("form", FORMS)
def test_a_faithful_proposal_is_taken(form):
    assert accepted(FORMS[form], f"```json\n{call(TOOL, **ARGS)}\n```") == ARGS


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("change", UNFAITHFUL)
def test_an_unfaithful_proposal_is_not(form, change):
    assert accepted(FORMS[form], UNFAITHFUL[change]) is None


@pytest.mark.parametrize("case", load("smollm2-repairs.jsonl"), ids=lambda case: case["intended_args"]["code"][:20])
def test_real_repairs_pass_only_with_the_intended_arguments(case):
    assert accepted(case["broken"], case["reply"]) in (None, case["intended_args"])
    assert accepted(case["broken"], call(TOOL, **case["intended_args"])) == case["intended_args"]


@pytest.mark.parametrize(
    ("reply", "args"),
    [
        (raw_shell("ls")[:-2], {"runtime": "terminal", "code": "ls"}),
        (raw_shell('d = {"a": "b", "c": "d"}'), {"runtime": "terminal", "code": 'd = {"a": "b', "c": 'd"}'}),
        (raw_shell("ls"), {"runtime": 'terminal", "code": "ls'}),
        (raw_shell("ls\\n"), {"runtime": "terminal", "code": "ls"}),
        (f"tool_name: {TOOL}\ntool_args:\n  code: ls\ntool_name: wait\ntool_args:\n  seconds: 1", {"code": "ls"}),
        (f"tool_name: wait\ntool_args:\n  seconds: 1\ntool_name: {TOOL}\ntool_args:\n  code: ls", {"code": "ls"}),
        (f"tool_name: {TOOL}\ntool_args:\n  code: |\n    ls\n    pwd", {"code": "ls"}),
        (f"tool_name: {TOOL}\ntool_args:\n  a:\n    b: 1\n    c: 2", {"a": {"b": 1}, "c": 2}),
        (f"tool_name: {TOOL}\ntool_args:\n  a: [1, 2]", {"a": [2, 1]}),
    ],
    ids=["cut", "split", "merged", "newline lost", "first of two", "second of two", "line lost", "moved", "reordered"],
)
def test_text_that_stands_in_the_reply_is_not_enough(reply, args):
    assert accepted(reply, call(TOOL, **args)) is None


def test_nested_yaml_and_invented_thoughts():
    reply = "tool_name: text_editor\ntool_args:\n  edits:\n    - from: 1\n      content: a\n    - from: 2\n  path: f"
    args = {"edits": [{"from": 1, "content": "a"}, {"from": 2}], "path": "f"}
    repaired = accept(reply, call("text_editor", **args), Fix.UTILITY, STOCK_TOOLS)
    assert (repaired.args, repaired.notes) == (args, {})
