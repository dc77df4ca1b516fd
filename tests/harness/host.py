"""The tests' handle on a running host."""

import json
import socket
import subprocess
import time
from dataclasses import dataclass

from .provider import Provider, Script
from .scratch import HERE, Scratch

SECRET = 'hunter"2\\pass-é'
NOT_DONE = "Not done: "
HELPERS = "usr.plugins.misformat_guard.helpers"


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Run:
    chat: str
    script: Script
    whole_final: object
    error: str
    log: list
    history: list

    @property
    def tools(self):
        return self.script.tools

    @property
    def asked(self):
        return len(self.script.requests)

    @property
    def final(self):
        """The answer, without the line that says what was not done."""
        return self.whole_final and self.whole_final.partition(f"\n\n{NOT_DONE}")[0]

    @property
    def not_done(self):
        """What the last such line in the chat says."""
        return next((text.removeprefix(NOT_DONE) for text in reversed(self.bubbles) if text.startswith(NOT_DONE)), "")

    @property
    def bubbles(self):
        return [item["content"] for item in self.log if item["type"] == "response" and item not in self.withdrawn]

    def shown(self, kind):
        if kind == "response":
            return [text for text in self.bubbles if not text.startswith(NOT_DONE)]
        return [item["content"] for item in self.log if item["type"] == kind]

    @property
    def withdrawn(self):
        return [item for item in self.log if "_misformat_guard_withdrawn" in (item["kvps"] or {})]

    @property
    def steps(self):
        return [item for item in self.log if item["type"] == "agent"]

    @property
    def replies(self):
        """The model's messages in history, after the host's greeting."""
        first = next(index for index, message in enumerate(self.history) if not message["ai"])
        return [message["content"] for message in self.history[first:] if message["ai"]]

    def told(self, key):
        return [m["content"][key] for m in self.history if isinstance(m["content"], dict) and key in m["content"]]


class Host(Scratch):
    def __init__(self, folder, **options):
        super().__init__(folder, Provider(), **options)
        self.options, self._servers = options, []
        self.write("usr/secrets.env", "TOKEN='" + SECRET.replace("\\", "\\\\") + "'\n")
        self.start()

    def start(self):
        with (self.root.parent / "host.log").open("a") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
            self.process = subprocess.Popen([self.python, HERE / "driver.py"], cwd=self.root, env=self.env, **pipes)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def close(self):
        self.kill()
        for server in self._servers:
            server.kill()
            server.wait()
        self.provider.shutdown()
        self.provider.server_close()

    def do(self, command, **arguments):
        print(json.dumps([command, arguments]), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, (self.root.parent / "host.log").read_text()[-3000:]
        answer = json.loads(line)
        assert "failure" not in answer, answer["failure"]
        return answer["value"]

    def call(self, target, *args):
        """A target that starts with a dot is one of the plugin's modules."""
        return self.do("call", target=HELPERS + target if target.startswith(".") else target, args=args)

    def configure(self, **settings):
        (self.plugin / "config.json").write_text(json.dumps(settings))

    def serve_mcp(self, name, source):
        """Starts an MCP server on loopback, whose source has a slot for the port, and connects the host to it."""
        port = free_port()
        script = self.write(f"usr/{name}.py", source % port)
        self._servers.append(
            subprocess.Popen([self.python, script], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        until(lambda: _is_listening(port))
        server = {"type": "streamable-http", "url": f"http://127.0.0.1:{port}/mcp"}
        self.call("helpers.mcp_handler:initialize_mcp", json.dumps({"mcpServers": {name: server}}))

    def set_presets(self, own=None, **others):
        super().set_presets(own, **others)
        self._has_own_presets = bool(own or others)

    def restore_presets(self):
        if self.real and self._has_own_presets:
            self.set_presets()

    @property
    def plain_tries(self):
        """How often a model must send plain text before it is the answer. Later hosts ask again."""
        return 2 if self.options.get("late") else 1

    def has(self, pattern):
        return any(self.root.glob(pattern))

    def reload(self):
        # The old modules' ledger would write its last entries a moment later, into the next test.
        self.call(".admin.statistics:stats")
        self.call("helpers.plugins:after_plugin_change", None, False)
        self.call("helpers.modules:purge_namespace", "usr.plugins")

    def begin(self, replies, chat=None, profile=None, project=None, message="do the task", **options):
        self.provider.script = Script(replies, **options)
        chat = chat or self.do("new_chat", profile=profile, project=project)
        self.do("send", chat=chat, message=message)
        return chat

    def finish(self, chat, seconds=100):
        return Run(chat, self.provider.script, **self.do("wait", chat=chat, seconds=seconds))

    def run(self, replies, **options):
        return self.finish(self.begin(replies, **options))
