"""Builders for the replies that tests send."""

import json
from pathlib import Path

from misformat_guard.core.catalog import STOCK_TOOLS, CompleteCatalog

DATA = Path(__file__).parent / "data"
CASE_FILES = (
    "field.jsonl",
    "reading.jsonl",
    "tools.jsonl",
    "unfinished.jsonl",
    "repetition.jsonl",
    "drift.jsonl",
    "edits.jsonl",
    "answers.jsonl",
)
RELEASED = DATA / "released"


class Everything(dict, CompleteCatalog):
    """All the tools of an agent: the stock ones and these."""

    def __init__(self, more=()):
        super().__init__(STOCK_TOOLS, **dict(more))


def call(name, thought="One step.", **args):
    return json.dumps({"thoughts": [thought], "headline": "Next step", "tool_name": name, "tool_args": args})


def shell(code, thought="One step."):
    return call("code_execution_tool", thought, runtime="terminal", code=code)


def raw_shell(code):
    """A call whose code went in with nothing escaped."""
    return shell("@@").replace("@@", code)


def write(content):
    return call("text_editor", action="write", path="a.txt", content=content)


def editor(file, action, **args):
    return call("text_editor", action=action, path=str(file), **args)


def listing(lines, file="shop.py", total=340):
    """Returns what the editor shows of a file's first lines."""
    return f"{file} {total} lines\n>>>\n" + "".join(f"{n} {line}" for n, line in enumerate(lines, 1)) + "<<<"


def answer(text):
    return call("response", text=text)


def released(name):
    return json.loads((RELEASED / name).read_text("utf-8"))


def load(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").split("\n") if line]


LS = shell("ls")
LS_CALL = ("code_execution_tool", {"runtime": "terminal", "code": "ls"})
YAML_LS = "tool_name: code_execution_tool\ntool_args:\n  runtime: terminal\n  code: ls"
FENCED_YAML_LS = f"```yaml\n{YAML_LS}\n```"
CUT = shell("rm -rf /tmp/build/cache").partition("/build")[0]
REFUSED = '{"thoughts": ["Hm."]}'
LOOPING_FILE = "I will check the file again\n" * 60
LINES = [f'seat_{n} = "row {n * 7}"\n' for n in range(340)]
BUSY = "[SYSTEM: Terminal session 0 might be still running. Check previous outputs and decide whether to reset.]"
