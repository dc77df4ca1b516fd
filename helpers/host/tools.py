"""The tools that an agent has."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers import files, subagents

from ..core import catalog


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
