"""Calls against the tools that a host really has."""

import json
import re

import pytest
from harness import scratch
from harness.provider import Reply
from misformat_guard.core import catalog
from misformat_guard.core.replies.json.json_reader import read_literal
from misformat_guard.core.replies.signatures.stock_table import SIGNATURES
from misformat_guard.review import review
from replies import LS, LS_CALL, call, shell, write

SHELL = LS_CALL[0]
MISNAMED = call("Code-Execution", runtime="terminal", command="ls")


def told(run, number=1):
    return json.dumps(run.script.requests[number]).replace("\\", "")


def test_a_mended_call_is_the_same_in_the_tool_the_history_and_the_chip(host):
    run = host.run([MISNAMED], chunk=7)
    assert run.tools == [LS_CALL] and json.loads(run.replies[0]) == json.loads(LS)
    assert run.steps[0]["kvps"]["misformat_guard"] == "the tool's name spelt differently, other names for arguments"


def test_a_refusal_names_the_fault_and_shows_a_right_call(host):
    run = host.run([call("text_editor", action="write", path="a.txt")])
    assert run.tools == [] and "text_editor needs content" in run.shown("warning")[0]
    assert '{"action": "write", "path": "a.txt", "content": "..."}' in told(run)


def test_an_unknown_tool_costs_a_short_list_and_counts_towards_giving_up(plain_host):
    plain_host.configure(give_up_after=3, retry_style="warn")
    run = plain_host.run([call("bash", command=str(n)) for n in range(9)])
    warning = run.told("system_warning")[0]
    assert f"one of these: {SHELL}," in warning and len(warning) < 1500 and "unknown" not in warning
    assert run.asked == 3 and "there is no tool bash" in run.final


def test_damaged_content_runs_when_it_is_sent_again(host):
    reply = write("a = 1\n# ... rest unchanged ...\n")
    run = host.run([reply, reply])
    assert (len(run.tools), run.asked) == (1, 3) and "send it again unchanged" in told(run)


def test_the_switch(plain_host):
    plain_host.configure(check_calls_enabled=False)
    assert plain_host.run([call(SHELL, command="ls")]).tools == [(SHELL, {"command": "ls"})]


def test_an_overridden_tool_and_one_with_no_prompt_are_let_through(plain_host):
    files = [plain_host.write(f"usr/tools/{name}.py", "") for name in ("search_engine", "secret_oven")]
    plain_host.reload()
    run = plain_host.run([call("search_engine", q=["a"]), call("secret_oven", reset="false")])
    for file in files:
        file.unlink()
    plain_host.reload()
    assert run.tools == [("search_engine", {"q": ["a"]}), ("secret_oven", {"reset": "false"})]


def test_an_action_that_a_later_host_adds_is_let_through(own_host):
    host, append = own_host(), call("text_editor", action="append", path="a", content="b")
    assert host.run([append]).tools == []
    with next(host.root.glob("plugins/_text_editor/prompts/agent.system.tool*.md")).open("a") as prompt:
        prompt.write("\n- `append`: add to the end of a file\n")
    assert len(host.run([append]).tools) == 1


def test_a_call_inside_parallel(real_host):
    assert real_host.run([call("parallel", tool_calls=[json.loads(MISNAMED)])]).tools == [LS_CALL]
    assert real_host.run([call("parallel", tool_calls=[json.loads(LS), json.loads(call("bash"))])]).tools == []


def test_the_real_editor_leaves_the_file_intact(own_host, tmp_path):
    host = own_host(real_tools=("text_editor",))
    file = tmp_path / "seeds.txt"
    reply = call("text_editor", action="write", path=str(file), text="kale\n", body="chard\n")
    file.write_text("leek\n")
    host.run([reply])
    assert file.read_text() == "leek\n"
    host.configure(enabled=False)
    host.run([reply])
    assert file.read_text() == ""


@pytest.mark.parametrize("text", ["", "Looking."], ids=["alone", "after text"])
@pytest.mark.parametrize("transport", ["real", "real-responses"])
@pytest.mark.host
def test_native_calls_are_fitted_and_counted(running_hosts, transport, text):
    host = running_hosts(transport)
    host.call(".admin.statistics:reset")
    sent = ['{"runtime": "terminal", "code": "rm -r /tm', '{"runtime": "terminal", "command": "echo "a""}', LS_CALL[1]]
    run = host.run([Reply(text, native=(SHELL, arguments)) for arguments in sent])
    assert [args["code"] for _, args in run.tools] == ['echo "a"', "ls"]
    assert host.call(".admin.statistics:stats")["outcomes"] == {"clean": 2, "repaired": 1, "refused": 1, "answered": 0}
    assert not text or "misformatted" not in told(run)


def test_our_part_of_the_prompt_has_no_rule_about_the_envelope():
    assert not re.search("JSON object|tool_name|brace", (scratch.REPO / "prompts/quote_rules.md").read_text())


MCP_SERVER = """
from typing import Literal
from mcp.server.fastmcp import FastMCP
from pydantic import Field

server = FastMCP("oven", host="127.0.0.1", port=%d)

@server.tool()
def bake(
    label: str, trays: list[int], fan: bool = True, mode: Literal["top", "both"] = "top", heat: int = Field(9, le=250)
) -> str:
    return repr((label, trays, fan))

@server.tool()
def price(euros: float = Field(multiple_of=0.01), note: str | None = None) -> str:
    return repr(euros)

@server.tool()
def get_job(name: str) -> str:
    return '{"state": "running"}'

server.run("streamable-http")
"""


def test_an_mcp_tool_is_held_to_its_own_schema(own_host):
    host = own_host()
    host.serve_mcp("oven", MCP_SERVER)
    good = {"label": "12", "trays": [1]}
    faults = [
        {"trays": [1]},
        {**good, "label": 12},
        {**good, "mode": "grill"},
        {**good, "heat": 900},
        {**good, "trays": ["a"]},
    ]
    tagged = "<function=oven.bake><parameter=label>12</parameter><parameter=trays>[1, 2]</parameter></function>"
    run = host.run(
        [*(call("oven.bake", **args) for args in faults), call("oven_bake", Label="12", trays=3, fan="false"), tagged]
    )
    assert [re.search(r"\(.*\)", result)[0] for result in run.told("tool_result")] == [
        "('12', [3], False)",
        "('12', [1, 2], True)",
    ]
    for number, words in enumerate(["argument `label`", "type string", "top, both", "maximum: 250", "`trays.0`"], 1):
        assert words in told(run, number)


def test_an_mcp_tool_has_the_last_word_and_may_be_polled(own_host):
    host = own_host()
    host.serve_mcp("oven", MCP_SERVER)
    run = host.run([call("oven.price", euros=19.99), *[call("oven.bake", label="a", trays=[1], heat=900)] * 2])
    assert run.asked == 4 and ["19.99" in each or "250" in each for each in run.told("tool_result")] == [True, True]
    run = host.run([json.dumps({"tool_name": "oven.get_job", "tool_args": {"name": "a"}})] * 12)
    assert (len(run.told("tool_result")), run.final, run.told("system_warning")) == (12, "END", [])
    problems = ".schemas:_problems"
    assert host.call(problems, {"properties": {"a": {"type": "string", "nullable": True}}}, {"a": None}) == []


def test_a_later_hosts_memory_tool(running_hosts):
    host = running_hosts("standin-late")
    tool = host.write("tools/memory.py", "")
    run = host.run([call("memory", action="save", content="Rye"), call("scheduler", action="list_tasks")])
    tool.unlink()
    assert run.tools == [("memory", {"action": "save", "text": "Rye"}), ("scheduler", {"action": "list_tasks"})]


@pytest.fixture(scope="module")
def hosts_prompts():
    if scratch.NO_HOST:
        pytest.skip(scratch.NO_HOST)
    folders = ("prompts", "plugins/*/prompts", "agents/[!_]*/prompts")
    return [file.read_text() for folder in folders for file in scratch.A0_ROOT.glob(f"{folder}/agent.system.tool*.md")]


@pytest.mark.host
def test_the_table_has_what_the_hosts_prompts_state(hosts_prompts):
    stated = catalog.from_prompts(hosts_prompts)
    assert len(stated) > 15 and not {"get", "create", "update"} & stated.get("goal", {}).keys()
    assert {name: extra for name in stated if (extra := stated[name].keys() - SIGNATURES[name].keys())} == {}


@pytest.mark.host
def test_every_example_in_the_hosts_prompts_passes_untouched(hosts_prompts):
    starts = [(text, found.start()) for text in hosts_prompts for found in re.finditer(r"(?<=json\n)\{", text)]
    examples = [read_literal(text, start).value for text, start in starts]
    assert len(examples) > 20
    for example in examples:
        verdict = review(json.dumps(example))
        assert (verdict.name, verdict.args, verdict.fixes) == (example["tool_name"], example["tool_args"], frozenset())


@pytest.mark.host
def test_the_hosts_source_has_what_the_table_states(hosts_prompts):
    sources = {}
    for file in (*scratch.A0_ROOT.glob("tools/*.py"), *scratch.A0_ROOT.glob("plugins/*/tools/[!_]*.py")):
        sources[file.stem] = sources.get(file.stem, "") + file.read_text()
    sources["parallel"] += (scratch.A0_ROOT / "helpers/parallel_tools.py").read_text()
    assert sources.keys() - SIGNATURES.keys() == {"unknown"}
    for name, signature in SIGNATURES.items():
        words = {*signature, *signature.rules.actions}
        assert words <= set(re.findall(r"\w+", sources[name])), name


def test_a_valid_call_to_a_stock_tool_reads_no_prompt(running_hosts):
    host = running_hosts("standin")
    prompt = host.root / "usr/prompts/agent.system.tool.broken.md"
    prompt.mkdir(parents=True)
    errors = host.call(".store.health:snapshot")["errors"]
    run = host.run([shell("ls")])
    prompt.rmdir()
    assert run.tools == [LS_CALL] and host.call(".store.health:snapshot")["errors"] == errors
