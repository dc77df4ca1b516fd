"""Tasks through real turns against a live model. Its first reply is replaced by a fault; its tools are simulated.

LIVE_URL    an OpenAI-compatible address, such as http://127.0.0.1:8080/v1
LIVE_MODEL  the model's name there; LIVE_KEY, if it needs one
LIVE_ARMS   of bare, released and current; all three unless given
LIVE_CONFIG settings for the current code, as JSON
LIVE_TASKS  held_out, or tuning
LIVE_LOG    a file for every reply
"""

import collections
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
import zlib
from pathlib import Path

import live_tasks
from harness import scratch
from harness.host import Host
from harness.provider import END, Reply

RELEASED = "0369d40"
MAX_REQUESTS, MAX_TOKENS, RETRIES = 5, 150, 2
CHUNK = 1
"""A token ends where a call does, and the host ends the reply there. Longer chunks would leave that to chance."""
TOOLS = ("code_execution_tool", "text_editor", "search_engine", "response")
PROMPTS = ("main.communication", "tool.code_exe", "tool.text_editor", "tool.search_engine", "tool.response")
# Numbered after the host's own parts of the prompt, and before the plugin's.
SHORT_PROMPT = f"""
from helpers.extension import Extension

class ShortPrompt(Extension):
    def execute(self, system_prompt, **kwargs):
        system_prompt[:] = [self.agent.read_prompt(f"agent.system.{{name}}.md") for name in {PROMPTS}]
"""


class Attempt:
    """One task with one fault. It stands between the host and the live model."""

    def __init__(self, task, fault):
        self.task, self.fault, self.world = task, fault, task.world()
        self.results, self.replies, self.tokens = [], [], collections.Counter()
        self.served_after, self.schema_rejected = None, False

    def reply(self, number, body):
        if self.fault and not number:
            return live_tasks.FAULTS[self.fault](*self.task.call)
        if len(self.replies) == MAX_REQUESTS:
            return END
        asked = {key: body[key] for key in ("messages", "response_format") if key in body}
        seed = zlib.crc32(f"{self.task.message} {self.fault} {number}".encode()) >> 1
        asked |= {
            "model": os.environ.get("LIVE_MODEL", "model"),
            "temperature": 0.7,
            "max_tokens": MAX_TOKENS,
            "seed": seed,
        }
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('LIVE_KEY', 'none')}"}
        request = urllib.request.Request(
            f"{os.environ['LIVE_URL']}/chat/completions", json.dumps(asked).encode(), headers
        )
        try:
            answer = json.load(urllib.request.urlopen(request, timeout=300))
        except urllib.error.HTTPError as error:
            self.schema_rejected |= "response_format" in asked
            return Reply(status=error.code)
        [choice] = answer["choices"]
        self.tokens.update({key: answer["usage"][f"{key}_tokens"] for key in ("prompt", "completion")})
        self.replies.append(choice["message"]["content"] or "")
        return Reply(self.replies[-1], finish=choice["finish_reason"])

    def run_tool(self, name, args):
        self.results.append(self.world.run(name, args))
        if self.served_after is None and self.task.is_served(self.world, self.results):
            self.served_after = len(self.replies)
        return self.results[-1]

    def is_done(self, run):
        """The step was taken, and the model itself ended the turn, with the answer if one was asked for."""
        final = run.shown("response")[-1:]
        ended = bool(final) and final != ["END"] and "Misformat Guard stopped" not in final[0]
        return ended and self.task.is_served(self.world, self.results) and self.task.answer in final[0]


@contextlib.contextmanager
def _host(arm):
    with tempfile.TemporaryDirectory() as folder:
        plugin = {"bare": None, "current": scratch.REPO, "released": Path(folder, "released")}[arm]
        if arm == "released":
            archive = Path(folder, "released.zip")
            subprocess.run(["git", "-C", scratch.REPO, "archive", "-o", archive, RELEASED], check=True)
            shutil.unpack_archive(archive, plugin)
        with contextlib.closing(Host(folder, plugin=plugin)) as host:
            _keep_to_four_tools(host)
            if arm == "current":
                host.configure(**json.loads(os.environ.get("LIVE_CONFIG", "{}")))
            yield host


def _keep_to_four_tools(host):
    """The whole prompt is too slow for a small model on a CPU."""
    host.kill()
    host.write("usr/plugins/_goal/.toggle-0", "")
    for file in (*host.root.glob("**/tools/*.py"), *host.root.glob("**/prompts/agent.system.tool.*")):
        if file.stem not in (*TOOLS, "unknown", "__init__", *(f"agent.system.{name}" for name in PROMPTS)):
            file.unlink()
    for extras in host.root.glob("extensions/python/message_loop_prompts_after/*.py"):
        extras.unlink()
    host.write("usr/extensions/python/system_prompt/_25_short.py", SHORT_PROMPT)
    host.env["TEST_REAL_TOOLS"] = " ".join(("response", *live_tasks.INVENTED.values()))
    host.start()


def _play(host, task, fault):
    attempt = Attempt(task, fault)
    chat = host.begin(attempt.reply, profile="tiny-local", message=task.message, result=attempt.run_tool, chunk=CHUNK)
    run = host.finish(chat, seconds=1800)
    host.do("remove", chat=chat)
    assert run.asked and (fault or attempt.replies), f"the model was not reached: {run.error}"
    counts = {"runs": 1, "done": attempt.is_done(run), "requests": len(attempt.replies), **attempt.tokens}
    counts["recovered"] = attempt.served_after is not None and attempt.served_after <= RETRIES
    if attempt.schema_rejected:
        print("The server rejected the output schema, so the retries go without one.", flush=True)
    if log := os.environ.get("LIVE_LOG"):
        with open(log, "a", encoding="utf-8") as file:
            print(json.dumps({"task": task.message, "fault": fault, **counts, "replies": attempt.replies}), file=file)
    return counts


def compare():
    if scratch.NO_HOST or not os.environ.get("LIVE_URL"):
        print(f"skipped: {scratch.NO_HOST or 'set LIVE_URL'}\n{__doc__}")
        return
    tasks = getattr(live_tasks, os.environ.get("LIVE_TASKS", "held_out").upper())
    for arm in os.environ.get("LIVE_ARMS", "bare released current").split():
        totals = collections.defaultdict(collections.Counter)
        with _host(arm) as host:
            for task in tasks:
                for fault in ("", *live_tasks.FAULTS):
                    counts = _play(host, task, fault)
                    for row in (fault, "all faults") if fault else ("no fault",):
                        totals[row].update(counts)
        for row in ("no fault", *live_tasks.FAULTS, "all faults"):
            line = "{runs} runs, {recovered} took the step within two requests, {done} done; {requests} requests, "
            print(f"{arm}, {row}:", (line + "{prompt} tokens in, {completion} out").format_map(totals[row]), flush=True)
