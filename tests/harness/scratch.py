"""A scratch copy of a host with the plugin dropped in. The install itself is never written to."""

import importlib.util
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from .checkout import REPO
from .provider import REAL_TOOLS

HERE = Path(__file__).parent
STANDIN = HERE.parent / "standin"
_INSTALLED = REPO.parts[-3:-1] == ("usr", "plugins")
A0_ROOT = Path(os.environ.get("A0_ROOT", REPO.parents[2] if _INSTALLED else "/a0"))
_RUN_BY_HOSTS_PYTHON = _INSTALLED and importlib.util.find_spec("litellm")
A0_PYTHON = os.environ.get("A0_PYTHON", sys.executable if _RUN_BY_HOSTS_PYTHON else "/opt/venv-a0/bin/python")
DOCTOR_ROOT = os.environ.get("CONTEXT_DOCTOR_ROOT")
NO_HOST = (
    "" if (A0_ROOT / "agent.py").is_file() and Path(A0_PYTHON).exists() else "no Agent Zero at A0_ROOT and A0_PYTHON"
)

BASHRC = "tmp/home/.bashrc"
PLUGIN_PARTS = """api commands docs extensions helpers prompts tools webui hooks.py plugin.yaml default_config.yaml
README.md CHANGELOG.md LICENSE"""
# These reach for the network, a desktop or libraries that play no part in the message loop.
_OFF = """_browser _desktop _office _document_query _time_travel _kokoro_tts _whisper_stt _oauth _email_integration
_telegram_integration _whatsapp_integration _a0_connector _editor _promptinclude _orchestrator _whats_new _discovery
_onboarding"""
_STANDIN_TOOLS = """response code_execution_tool text_editor search_engine memory_load memory_save memory_delete wait
skills_tool notify_user call_subordinate vision_load"""
_NO_OP = "from helpers.extension import Extension\n\nclass Off(Extension):\n    def execute(self, **kwargs): pass\n"
# The shell of a chat that is removed is closed from another thread, and its descriptor stays registered with the chats'
# event loop. A later shell that gets the same number is then never read. That happens without any plugin.
_RELEASE_ON_OWN_LOOP = """
_start, _release = TTYSession.start, TTYSession._release_pty_master

async def _start_on_this_loop(self):
    loop = asyncio.get_running_loop()
    self._release_soon = lambda session: loop.call_soon_threadsafe(_release, session)
    await _start(self)

TTYSession.start, TTYSession._release_pty_master = _start_on_this_loop, lambda self: self._release_soon(self)
"""


def copy_plugin(target, source=REPO):
    target.mkdir(parents=True)
    for part in (source / name for name in PLUGIN_PARTS.split()):
        if part.is_dir():
            shutil.copytree(part, target / part.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(part, target)
    (target / "vendor").mkdir()
    shutil.copy(source / "vendor/requirements.txt", target / "vendor")


class Scratch:
    def __init__(
        self,
        folder,
        provider,
        real=True,
        late=False,
        responses=False,
        doctor=False,
        plugin=REPO,
        real_tools=(),
        model="",
        model_kwargs=None,
    ):
        self.root, self.real, self.provider = Path(folder) / "a0", real, provider
        self.plugin = self.root / "usr/plugins/misformat_guard"
        self.python = A0_PYTHON if real else sys.executable
        source = A0_ROOT if real else STANDIN
        skipped = {".git", "docs", "logs", "tests", "tmp", "usr"}
        shutil.copytree(source, self.root, ignore=lambda folder, names: skipped if Path(folder) == source else ())
        self.write(
            "usr/extensions/python/_functions/agent/Agent/get_tool/start/_99_recorder.py",
            (HERE / "recorder.py").read_text(),
        )
        self.env = {
            **os.environ,
            # Each start would compile LiteLLM from source, and the install itself must not be written to.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(REPO / ".venv/bytecode"),
            "TEST_PROVIDER": provider.url,
            "TEST_REAL_TOOLS": " ".join((*REAL_TOOLS, *real_tools)),
            "TEST_API_MODE": "responses" if responses else "chat",
            "OLLAMA_API_BASE": provider.url,
            "NO_PROXY": "127.0.0.1,localhost",
        }
        if real:
            self.write("test_callers.py", (HERE / "callers.py").read_text())
            self._keep_off_the_machine()
            self.append("plugins/_code_execution/helpers/tty_session.py", _RELEASE_ON_OWN_LOOP)
            self._keep_on_loopback(responses, model, model_kwargs or {})
        else:
            for name in _STANDIN_TOOLS.split():
                self.write(f"tools/{name}.py", "")
            if late:
                shutil.copytree(self.root / "late", self.root, dirs_exist_ok=True)
                self.append("agent.py", "from late_agent import Agent  # noqa")
                self.append("models.py", "from late_models import LiteLLMChatWrapper  # noqa")
        if plugin:
            copy_plugin(self.plugin, plugin)
        if doctor:
            shutil.copytree(DOCTOR_ROOT, self.root / "usr/plugins/context_doctor")

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def set_presets(self, own=None, **others):
        """Changes to Default's chat model, and further presets by name. With none, it is as at the start."""
        default = self._default_preset
        presets = [{**default, "chat": default["chat"] | (own or {})}]
        presets += [{"name": name, "chat": chat} for name, chat in others.items()]
        self.write("usr/plugins/_model_config/presets.yaml", json.dumps(presets))
        # Before v2.5 the chat's own model is no preset.
        if not (self.root / "plugins/_model_config/mode_presets_fallback.yaml").exists():
            slots = {f"{slot}_model": each for slot, each in presets[0].items() if slot != "name"}
            self.write("usr/plugins/_model_config/config.json", json.dumps(slots))

    def append(self, path, code):
        self.write(path, f"{(self.root / path).read_text()}\n\n{code}\n")

    def _keep_off_the_machine(self):
        """The host believes that it has a container to itself, at /a0."""
        # Saving its Settings would run chpasswd.
        self.append("helpers/settings.py", "def set_root_password(password):\n    pass")
        # Its shells would write the user's history, and read a .bashrc that may take longer than a test's time-outs.
        home = self.write(BASHRC, "PS1='root@host:~# '").parent
        bash = shlex.join(["env", f"HOME={home}", "/bin/bash"])
        self.append("helpers/runtime.py", f"def get_terminal_executable():\n    return {bash!r}")
        # Its terminal would start in the install.
        self.append("helpers/files.py", "def normalize_a0_path(path):\n    return path")
        self.append("helpers/files.py", 'def fix_dev_path(path):\n    return get_abs_path(path.removeprefix("/a0/"))')

    def _keep_on_loopback(self, responses, model, model_kwargs):
        # The host waits three seconds before it retries a failed request.
        for retry in self.root.glob("plugins/_error_retry/**/_80_retry_critical_exception.py"):
            self.append(retry, "RETRY_DELAY_SECONDS = 0")
        for name in _OFF.split():
            self.write(f"usr/plugins/{name}/.toggle-0", "")
        shutil.rmtree(self.root / "plugins/_memory/extensions")
        for hook in ("monologue_start/_60_rename_chat", "startup_migration/_10_self_update_manager"):
            self.write(f"usr/extensions/python/{hook}.py", _NO_OP)
        slot = {"provider": "other", "api_base": f"{self.provider.url}/v1", "ctx_length": 4_000_000}
        slot["kwargs"] = {"a0_api_mode": "responses" if responses else "chat", **model_kwargs}
        slots = {name: {**slot, "name": name, "ctx_history": 0.7} for name in ("chat", "utility", "embedding")}
        if responses or model:
            # LiteLLM only pretends to stream from a Responses model whose name it does not know.
            slots["chat"]["name"] = model or "gpt-4o"
        self._default_preset = {"name": "Default", **slots}
        self.set_presets()
        self.env |= {
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "API_KEY_OTHER": "none",
            "A0_SET_update_check_enabled": "false",
            "A0_SET_workdir_path": str(self.root / "usr/workdir"),
            "A0_SET_workdir_show": "false",
        }
