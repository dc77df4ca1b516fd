"""What belongs to the installation rather than to one turn: config files, secrets, tools, chats."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from helpers.print_style import PrintStyle
from helpers.secrets import get_secrets_manager

from helpers import extract_tools, files, plugins, projects, subagents
from helpers import settings as host_settings

from .. import paths, settings
from ..core import catalog, masking
from ..core.verdict import encodable

BREAKER_LIMIT = "max_consecutive_unusable_responses"
_RIVAL_PLUGINS = ("context_doctor", "_context_doctor")


def settings_for(agent: Any = None, project: str = "", profile: str = "") -> settings.Loaded:
    """The host finds the file; we read it, since the host's reader raises on a BOM or a typo."""
    if agent is not None:
        project, profile = projects.get_context_project_name(agent.context) or "", agent.config.profile or ""
    found = plugins.find_plugin_asset(paths.NAME, "config.json", project_name=project, agent_profile=profile)
    try:
        data = Path(found["path"]).read_bytes() if found else None
    except OSError as error:
        return settings.unreadable(str(error.strerror))
    loaded = _parsed(data)
    # Whether a prompt file can be read may change while the config does not.
    if loaded.problems or not all((paths.ROOT / name).is_file() for name in settings.prompt_files(loaded.settings)):
        return _parsed.__wrapped__(data)
    return loaded


@lru_cache(maxsize=32)
def _parsed(data: bytes | None) -> settings.Loaded:
    if data is not None:
        return settings.from_file(data)
    # With no file, the host lays its A0_SET_ variables over the defaults.
    found = settings.load(plugins.get_plugin_config(paths.NAME) or {})
    return settings.Loaded(found.settings, found.problems, {})


def save_global_config(config: dict[str, Any]) -> None:
    plugins.save_plugin_config(paths.NAME, "", "", config)


def secrets(context: Any = None) -> Mapping[str, str]:
    return dict(get_secrets_manager(context).load_secrets())


def masked(text: str, context: Any = None) -> str:
    return encodable(masking.mask(text, secrets(context)))


def say(message: str) -> None:
    PrintStyle(font_color="orange").print(f"Misformat Guard: {message}")


def version() -> str:
    return str(plugins.get_plugin_meta(paths.NAME).version)


def is_toggled_on() -> bool:
    return paths.NAME in plugins.get_enabled_plugins(None)


def rival_plugins() -> list[str]:
    return [name for name in plugins.get_enabled_plugins(None) if name in _RIVAL_PLUGINS]


def parse_as_host(text: str) -> Any:
    """Older hosts have only the lenient parser."""
    return getattr(extract_tools, "extract_tool_request", extract_tools.json_parse_dirty)(text)


def chat(chat_id: str) -> Any:
    from agent import AgentContext

    return AgentContext.get(chat_id)


def leave_note(chat_id: str, heading: str, text: str) -> None:
    if found := chat(chat_id):
        found.log.log(type="hint", heading=heading, content=text, update_progress="none")


def open_pages() -> int | None:
    """None where no WebUI is being served."""
    from helpers.ws_manager import get_shared_ws_manager

    try:
        return len(get_shared_ws_manager().connections)
    except RuntimeError:
        return None


def breaker_limit() -> int | None:
    """None on hosts that have no breaker."""
    limit: int | None = host_settings.get_settings().get(BREAKER_LIMIT)
    return limit


def set_breaker_limit(limit: int) -> None:
    """Edits the file: the host's setter also rewrites .env and resets the container's root password."""
    file = Path(host_settings.SETTINGS_FILE)
    stored = (
        json.loads(file.read_text("utf-8")) if file.is_file() else {"version": host_settings.get_settings()["version"]}
    )
    paths.write_whole(file, json.dumps({**stored, BREAKER_LIMIT: limit}, indent=4))
    host_settings.reload_settings()


class Tools(Mapping[str, catalog.Arguments]):
    """An agent's tools, read only when first needed: a valid call never needs them."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent

    def __getitem__(self, name: str) -> catalog.Arguments:
        return self._tools[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)

    @cached_property
    def _tools(self) -> dict[str, catalog.Arguments]:
        found: dict[str, catalog.Arguments] = {Path(file).stem: {} for file in self._files("tools", "[!_]*.py")}
        prompts = map(self._prompt, self._files("prompts", "agent.system.tool*.md"))
        for name, arguments in catalog.from_prompts(prompts).items():
            typed = {key: kind for key, kind in arguments.items() if kind}
            found[name] = {**arguments, **catalog.STOCK_TOOLS.get(name, {}), **typed}
        return found | self._mcp_tools()

    def _files(self, folder: str, pattern: str) -> list[str]:
        return list(files.get_unique_filenames_in_dirs(subagents.get_paths(self._agent, folder), pattern))

    def _prompt(self, file: str) -> str:
        try:
            return str(self._agent.read_prompt(Path(file).name))
        except Exception:  # No agent, or another plugin's template that cannot be filled in here.
            return Path(file).read_text("utf-8", "replace")

    def _mcp_tools(self) -> dict[str, catalog.Arguments]:
        from helpers.mcp_handler import MCPConfig

        per_project = self._agent is not None and hasattr(MCPConfig, "get_for_agent")
        config = MCPConfig.get_for_agent(self._agent) if per_project else MCPConfig.get_instance()
        return {
            name: catalog.from_schema(tool.get("input_schema"))
            for entry in config.get_tools()
            for name, tool in entry.items()
        }
