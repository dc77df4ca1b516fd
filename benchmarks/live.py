"""Tasks through real turns against a live model, without and with the plugin. The tools are simulated.

LIVE_URL     an OpenAI-compatible address, such as http://127.0.0.1:8080/v1
LIVE_MODEL   the model's name there; LIVE_KEY, if it needs one
LIVE_ARMS    of bare, plugin and hand_over; the first two unless given
LIVE_LARGE_URL, LIVE_LARGE_MODEL, LIVE_LARGE_KEY  the model that hand_over hands over to
LIVE_CONFIG  settings for the plugin, as JSON
LIVE_TASKS   held_out, or tuning
LIVE_REPLIES a file that keeps the model's replies from one run to the next
LIVE_LOG     a file for the transcripts
"""

import collections
import contextlib
import hashlib
import json
import os
import re
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

import live_tasks
from harness import scratch
from harness.host import Host
from harness.provider import END, Reply
from live_world import FOLDER

MAX_REQUESTS, MAX_TOKENS = 10, 200
CHUNK = 1
"""A token ends where a call does, and the host ends the reply there. Longer chunks would leave that to chance."""
TOOLS = ("code_execution_tool", "text_editor", "search_engine", "response")
PROMPTS = ("main.communication", "tool.code_exe", "tool.text_editor", "tool.search_engine", "tool.response")
# Numbered after the host's own parts of the prompt, and before the plugin's.
SHORT_PROMPT = rf"""
import re
from helpers.extension import Extension

class ShortPrompt(Extension):
    def execute(self, system_prompt, **kwargs):
        parts = [self.agent.read_prompt(f"agent.system.{{name}}.md") for name in {PROMPTS}]
        parts[0] = parts[0].partition("If the user says")[0]
        system_prompt[:] = [re.sub(r"(?im)^.*rules:\n(?:-.*\n)+\n|^example:\n(?s:.*)", "", part) for part in parts]
"""
GREETING = '{"tool_name":"response","tool_args":{"text":"Hello! How can I help you today?"}}'
"""The host's own has thoughts, which granite would copy at every step. With none at all, SmolLM3 fences its calls."""
_EXTRAS = re.compile(r"\n?\[EXTRAS\]\n\{\}")
_SAVED_RESULT = re.compile(r'(?<="file":) ?"[^"]*"')


class Model:
    """The same conversation gets the same reply, so the arms differ only from the plugin's first act on."""

    def __init__(self, prefix="LIVE"):
        self.url, self.name = os.environ[f"{prefix}_URL"], os.environ.get(f"{prefix}_MODEL", "model")
        self._key, self._file = (
            os.environ.get(f"{prefix}_KEY", "none"),
            Path(os.environ.get("LIVE_REPLIES", os.devnull)),
        )
        self._answers = dict(map(json.loads, self._file.read_text().splitlines())) if self._file.exists() else {}

    def ask(self, body):
        messages = [{"role": each["role"], "content": _fixed(each["content"])} for each in body["messages"]]
        said = [self.name, body.get("response_format"), *(_in_any_layout(each["content"]) for each in messages[1:])]
        key = hashlib.sha256(json.dumps(said).encode()).hexdigest()
        if key not in self._answers:
            asked = {"model": self.name, "messages": messages, "temperature": 0.7, "max_tokens": MAX_TOKENS}
            asked |= {name: body[name] for name in ("response_format",) if name in body} | {"seed": int(key[:7], 16)}
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self._key}"}
            request = urllib.request.Request(f"{self.url}/chat/completions", json.dumps(asked).encode(), headers)
            self._answers[key] = json.load(urllib.request.urlopen(request, timeout=900))
            with self._file.open("a") as file:
                print(json.dumps([key, self._answers[key]]), file=file)
        return self._answers[key]


def _fixed(content):
    text = content if isinstance(content, str) else "".join(part["text"] for part in content)
    return _SAVED_RESULT.sub('"/a0/usr/chats/1.txt"', _EXTRAS.sub("", text))


def _in_any_layout(text):
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return text


class Attempt:
    """Stands between the host and the live model.

    The plugin needs real files to check an edit against, so `folder` holds a copy of the simulated ones. The host sees
    that folder's name, while the model and the simulated tools see /work, which is the same in every run.
    """

    def __init__(self, task, models, folder):
        self.task, self.world, self._models, self.folder = task, task.world(), models, folder
        self.transcript, self.counts = [], collections.Counter()
        self._copy_files()

    def result(self, tool, args):
        result = self.world.run(tool, self._as_simulated(args))
        self._copy_files()
        return result.replace(FOLDER, self.folder) if isinstance(result, str) else result

    def _as_simulated(self, data):
        return json.loads(json.dumps(data).replace(self.folder, FOLDER))

    def _copy_files(self):
        for file in Path(self.folder).iterdir():
            file.unlink()
        for name, text in self.world.files.items():
            if re.fullmatch(r"\w[\w.-]*", name):
                Path(self.folder, name).write_text(text)

    def reply(self, number, body):
        if number >= MAX_REQUESTS:
            return END
        model, body = self._models[body["model"]], self._as_simulated(body)
        try:
            answer = model.ask(body)
        except urllib.error.HTTPError as error:
            self.transcript.append({"error": error.code})
            return Reply(status=error.code)
        [choice], usage = answer["choices"], answer["usage"]
        self.counts.update({"requests": 1, f"tokens of {model.name}": usage["total_tokens"]})
        text = choice["message"]["content"] or ""
        self.transcript += [{"told": _fixed(body["messages"][-1]["content"])}, {model.name: text}]
        return Reply(text.replace(FOLDER, self.folder), finish=choice["finish_reason"])

    def is_done(self, run):
        """Every file is right, and the model itself ended the turn, with the answer if one was asked for."""
        final = run.final or "END"
        has_ended = final != "END" and "Misformat Guard stopped" not in final
        return has_ended and self.task.answer in final and not self.task.wrong_files(self.world)


@contextlib.contextmanager
def _host(arm):
    """The whole prompt is too slow for a small model on a CPU, so it is cut down, and has no [EXTRAS]."""
    plugin = arm != "bare" and scratch.REPO
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Host(folder, plugin=plugin)) as host:
        host.kill()
        host.write("usr/plugins/_goal/.toggle-0", "")
        for file in (*host.root.glob("**/tools/*.py"), *host.root.glob("**/prompts/agent.system.tool.*")):
            if file.stem not in (*TOOLS, "unknown", "__init__", *(f"agent.system.{name}" for name in PROMPTS)):
                file.unlink()
        for extras in host.root.glob("extensions/python/message_loop_prompts_after/*.py"):
            extras.unlink()
        host.write("prompts/fw.initial_message.md", GREETING)
        host.write("usr/extensions/python/system_prompt/_25_short.py", SHORT_PROMPT)
        host.write("usr/extensions/python/_functions/agent/Agent/get_tool/start/_99_recorder.py", _RECORDER)
        if arm != "bare":
            host.set_presets(Large={"provider": "other", "name": "large"})
            hand_over = {"preset": "Large" * (arm == "hand_over")}
            host.configure(hand_over=hand_over, **json.loads(os.environ.get("LIVE_CONFIG", "{}")))
        host.start()
        yield host


# An invented tool gets the host's own answer.
_RECORDER = (
    (scratch.HERE / "recorder.py")
    .read_text()
    .replace('not in os.environ["TEST_REAL_TOOLS"].split()', f"in {TOOLS[:-1]}")
)


def _play(host, arm, task, models):
    with tempfile.TemporaryDirectory() as folder:
        attempt, message = Attempt(task, models, folder), task.message.replace(FOLDER, folder)
        chat = host.begin(attempt.reply, profile="tiny-local", message=message, result=attempt.result, chunk=CHUNK)
        run = host.finish(chat, seconds=3600)
    host.do("remove", chat=chat)
    assert attempt.counts, f"the model was not reached: {run.error}"
    counts = {"done": attempt.is_done(run), "damaged": bool(task.damaged_files(attempt.world)), **attempt.counts}
    with open(os.environ.get("LIVE_LOG", os.devnull), "a", encoding="utf-8") as file:
        ending = {"final": run.final or run.error, "files": attempt.world.files}
        print(json.dumps({"arm": arm, "task": task.name, **counts, "steps": attempt.transcript, **ending}), file=file)
    return counts


def compare():
    if scratch.NO_HOST or not os.environ.get("LIVE_URL"):
        print(f"skipped: {scratch.NO_HOST or 'set LIVE_URL'}\n{__doc__}")
        return
    tasks, models = getattr(live_tasks, os.environ.get("LIVE_TASKS", "held_out").upper()), {"chat": Model()}
    models |= {"large": Model("LIVE_LARGE")} if os.environ.get("LIVE_LARGE_URL") else {}
    results = {}
    for arm in os.environ.get("LIVE_ARMS", "bare plugin").split():
        with _host(arm) as host:
            results[arm] = {task.name: _play(host, arm, task, models) for task in tasks}
        totals = collections.Counter()
        for counts in results[arm].values():
            totals.update({name: int(count) for name, count in counts.items()})
        print(f"{arm}, {len(tasks)} tasks:", ", ".join(f"{n:,} {name}" for name, n in totals.items()), flush=True)
        if arm != "bare" and (bare := results.get("bare")):
            for change, was_done in (("gained", False), ("lost", True)):
                names = [name for name in bare if bare[name]["done"] == was_done != results[arm][name]["done"]]
                print(f"  {change}: {', '.join(names) or 'none'}")
