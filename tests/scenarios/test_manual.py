"""Plays the manual's worked examples, which it reads from the pages themselves.

An example is the fenced blocks under one heading. The word after a block's language says what the block is:

- `reply` is the model's next reply. With `repeated` the model sends it for ever, and with `rethought` it does so with
  new thoughts each time. `rest` is what the model writes after a prefill.
- `result` is what every tool returns, `settings` is the plugin's config.json and `preset` the model's parameters.
- `chat` lists lines that the user sees, in order. `note` is text that the model is sent. `runs` is the command, or
  the arguments, of the only call that reaches a tool. Each of the three is checked against the blocks above it.
"""

import json
import re
from dataclasses import dataclass, field

import pytest
from harness.checkout import REPO
from harness.provider import END, Reply
from misformat_guard import cli

BLOCK = re.compile(r"^```\w+ (\w+) ?(\w*)\n(.*?)\n```$", re.M | re.S)
NEEDS_REAL_HOST = {"preset"}


def examples():
    for page in sorted(REPO.glob("docs/*.md")):
        for section in re.split(r"^#{2,} ", page.read_text("utf-8"), flags=re.M):
            if blocks := BLOCK.findall(section):
                heading = section.partition("\n")[0].lower().replace(" ", "-")
                yield page.stem, heading, blocks


@dataclass
class Model:
    """A model that sends an example's replies, and then ends the turn."""

    replies: list = field(default_factory=list)
    habit: str = ""
    rest: str = ""
    finish: str = "stop"

    def __call__(self, number, request):
        if self.rest and number == 1:
            prefill = request["messages"][-1]["content"]
            assert self.replies[0].startswith(prefill)
            return self.replies[0].removeprefix(prefill) + self.rest
        if self.habit == "rethought":
            return json.dumps({"thoughts": [f"Try {number}."], **json.loads(self.replies[-1])})
        if self.habit == "repeated":
            return Reply(self.replies[-1], finish=self.finish)
        return self.replies[number] if number < len(self.replies) else END


def on_screen(run):
    """Returns the text of the chat. The page puts a step's note on a repair into a label."""
    lines = []
    for item in run.log:
        repair = (item["kvps"] or {}).get("misformat_guard")
        lines += [item["heading"], f"repaired: {repair}" if repair else ""]
        # A step's content is the reply itself, which would match an answer that was never shown.
        lines += [item["content"]] if item["type"] != "agent" else []
    return "\n".join(filter(None, lines))


def check(kind, text, run):
    if kind == "chat":
        in_order = ".*".join(re.escape(line) for line in text.splitlines() if line)
        assert re.search(in_order, on_screen(run), re.S), on_screen(run)
    elif kind == "note":
        assert json.dumps(text)[1:-1] in json.dumps(run.script.requests[-1]["messages"])
    else:
        assert kind == "runs"
        [(_, args)] = run.tools
        assert args["code"] == text if "code" in args else args == json.loads(text)


def play(host, blocks):
    model, result, run = Model(), "ok", None
    for kind, habit, text in blocks:
        if kind in ("chat", "note", "runs"):
            run = run or host.run(model, result=result)
            check(kind, text, run)
            continue
        run = None
        if kind == "reply":
            model.replies.append(text)
            model.habit = habit
        elif kind == "rest":
            model.rest = text
        elif kind == "result":
            result = text
        elif kind == "preset":
            host.set_presets({"kwargs": {"a0_api_mode": "chat", **json.loads(text)}})
            model.finish = "length"
        else:
            assert kind == "settings"
            host.configure(**json.loads(text))
    assert run, "the example ends without saying what happens"


# One test plays them all, since a real host plays only the first variant of a parametrised test.
def test_every_example_happens_as_its_page_says(plain_host, subtests):
    for page, heading, blocks in examples():
        if plain_host.real or NEEDS_REAL_HOST.isdisjoint(kind for kind, _, _ in blocks):
            with subtests.test(f"{page}.md#{heading}"):
                plain_host.configure()
                plain_host.restore_presets()
                play(plain_host, blocks)


@pytest.mark.parametrize(
    "page",
    [
        "troubleshooting",
        "reading-replies",
        "checking-calls",
        "finishing",
        "loop-guards",
        "local-models",
        "settings",
    ],
)
def test_the_page_has_a_worked_example(page):
    assert page in {name for name, _, _ in examples()}


def test_the_command_line_prints_what_the_page_shows(capsys, monkeypatch):
    monkeypatch.chdir(REPO)
    page = (REPO / "docs/diagnostics.md").read_text("utf-8")
    [(arguments, printed)] = re.findall(r"^```console\n\$ misformat-guard (.*?)\n(.*?)```", page, re.M | re.S)
    cli.main(arguments.split())
    assert capsys.readouterr().out == printed
