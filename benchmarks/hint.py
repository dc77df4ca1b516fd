"""How often a live model mends a patch that missed, with the hint and without. Patches are applied to text in memory.

LIVE_URL, LIVE_MODEL  an OpenAI-style server and its model
WORDINGS              a JSON file that gives other texts for prompts, by arm. With it, the misses for tuning are used.
"""

import collections
import json
import os
import re
import urllib.request
from pathlib import Path

from harness.checkout import REPO
from misformat_guard.core.verdict import Call
from misformat_guard.core.work.edits import misses
from misformat_guard.review import review
from staged_misses import misses as staged

SYSTEM = """You are an agent. Reply with exactly one JSON object and nothing else, such as:
{"tool_name": "text_editor", "tool_args": {"action": "read", "path": "/a.py"}}
{"tool_name": "text_editor", "tool_args": {"action": "patch", "path": "/a.py", \
"old_text": "a = 1", "new_text": "a = 2"}}
{"tool_name": "response", "tool_args": {"text": "Done."}}
In a patch, old_text must be the exact current text and must match once. Use response only when the task is done."""


def _prompts(own):
    def prompt(name, **values):
        text = own.get(name) or (REPO / f"prompts/fw.misformat_guard.{name}.md").read_text("utf-8").strip()
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: str(values[slot[1]]), text)

    return prompt


def _conversation(miss, hint):
    def step(result, **args):
        call = json.dumps({"tool_name": "text_editor", "tool_args": args})
        return [("assistant", call), ("user", json.dumps({"tool_name": "text_editor", "tool_result": result}))]

    lines, count = miss.before.splitlines(), miss.before.count(miss.old_text)
    listing = "\n".join(
        [f"{miss.path} {len(lines)} lines", ">>>", *(f"{n} {x}" for n, x in enumerate(lines, 1)), "<<<"]
    )
    error = f"old_text matched {count} times; provide a longer exact span" if count else "old_text not found"
    result = f"error patching {miss.path}: {error}\n\n{hint}".strip()
    messages = [("system", SYSTEM), ("user", f"In {miss.path}, {miss.task}.")]
    messages += step(listing, action="read", path=miss.path) if miss.was_read else []
    messages += step(result, action="patch", path=miss.path, old_text=miss.old_text, new_text=miss.new_text)
    return [{"role": role, "content": content} for role, content in messages]


def _ask(messages):
    body = {"model": os.environ.get("LIVE_MODEL", ""), "messages": messages, "temperature": 0, "max_tokens": 130}
    body["chat_template_kwargs"] = {"enable_thinking": False}
    request = urllib.request.Request(
        f"{os.environ['LIVE_URL']}/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]


def _outcome(miss, reply):
    """Both arms get the plugin's reading of the reply, so that only the hint differs."""
    call = review(reply)
    if not isinstance(call, Call) or call.args.get("action") != "patch":
        return "no patch"
    old, new = str(call.args.get("old_text")), str(call.args.get("new_text"))
    if miss.before.count(old) != 1 or old == new:
        return "missed again"
    return "right" if miss.before.replace(old, new) == miss.after else "applied, but not as asked"


def after_a_miss():
    if not os.environ.get("LIVE_URL"):
        print(f"skipped\n{__doc__}")
        return
    others = json.loads(Path(os.environ["WORDINGS"]).read_text("utf-8")) if os.environ.get("WORDINGS") else {}
    arms, found = others or {"bare": None, "hint": {}}, collections.defaultdict(collections.Counter)
    for miss in staged(for_tuning=bool(others)):
        for arm, own in arms.items():
            hint = "" if own is None else misses.hint(miss.before, miss.old_text, _prompts(own))
            outcome = _outcome(miss, reply := _ask(_conversation(miss, hint)))
            found[arm][outcome] += 1
            print(f"{miss.path}, {miss.kind}, {'read' if miss.was_read else 'unread'}, {arm}: {outcome}: {reply!r}")
    for arm, outcomes in found.items():
        print(arm, dict(outcomes))
