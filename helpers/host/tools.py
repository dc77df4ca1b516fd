"""The tools that an agent has."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from helpers import files, subagents

from .. import paths, schemas
from ..core import catalog
from ..core.replies.signatures import stock_table
from ..core.replies.signatures.signature import Signature
from ..core.work import stock
from . import internals

_FALLBACK_TOOL = "unknown"
"""The file that the host runs when it finds no tool."""
_MENTION = re.compile(r'^#{1,3} +`?([a-z][\w.-]*)`?:?[ \t]*$|"tool_name"\s*:\s*"(\w[\w.-]*)"', re.M)


class Tools(catalog.CompleteCatalog):
    """The catalog of an agent's tools, for one step.

    A call to a stock tool reads no prompt, and other prompts are read again only when they change.
    """

    def __init__(self, agent: Any) -> None:
        self._agent, self._from_table = agent, cache(self._look_up)

    def __getitem__(self, name: str) -> catalog.Arguments:
        if signature := self._from_table(name):
            return signature
        name = internals.native_tool_names(self._agent).get(name, name)
        if name in self._mcp_schemas:
            return schemas.signature(self._mcp_schemas[name])
        return {} if name not in self._local and name in self.accepted else self._local[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._offered)

    def __len__(self) -> int:
        return len(self._offered)

    def described(self, text: str) -> dict[str, Any]:
        """Describes the tools for a case file. Only those that the text names come with their arguments."""
        native = {alias: name for alias, name in internals.native_tool_names(self._agent).items() if alias in text}
        names = {name: name for name in self.accepted} | native
        return {alias: self._described(name, alias in text) for alias, name in names.items()}

    def _described(self, name: str, in_full: bool) -> Any:
        if self._from_table(name):
            return "stock"
        if not in_full or name not in self:
            return {}
        if name in self._mcp_schemas:
            return {"schema": self._mcp_schemas[name]}
        return {"arguments": dict(self[name]), "required": Signature.of(self[name]).rules.needs[0]}

    @cached_property
    def accepted(self) -> list[str]:
        """Returns every name under which a call may run."""
        fileless = stock_table.FILELESS if "memory" in self._local else ()
        return list(dict.fromkeys([*self._local, *self._mcp_schemas, *sorted(self._mentioned), *fileless]))

    @cached_property
    def _offered(self) -> list[str]:
        """Returns the tools that the model has been told of.

        Some exist but are left out, such as `vision_load` without vision.
        """
        names, words = list({**self._local, **self._mcp_schemas}), set(re.findall(r"[\w.-]*\w", self._system_prompt))
        return [name for name in names if name in words] if stock.RESPONSE in words else names

    @cached_property
    def _system_prompt(self) -> str:
        return internals.system_prompt(self._agent)

    def _look_up(self, name: str) -> Signature | None:
        """Returns a tool's signature from our table.

        Returns None if the table or the host lacks the tool, or if the user or another plugin has put other code under
        that name.
        """
        signature = stock_table.SIGNATURES.get(name) or stock_table.LATER.get(name) or stock_table.OURS.get(name)
        found = subagents.get_paths(self._agent, "tools", f"{name}.py") if signature else []
        if signature is None or not found:
            return None
        source, homes = Path(found[0]), (files.get_abs_path("tools"), files.get_abs_path("plugins"), paths.ROOT)
        if not any(map(source.is_relative_to, homes)):
            return None

        def also_offers(argument: str, value: str) -> bool:
            word = re.escape(value)
            stated = rf"`{word}`|\"(?:action|runtime)\": *\"{word}\"|^actions:.*\b{word}\b|{argument}.*[\"']{word}[\"']"
            prompts = [prompt for prompt in self._prompts if name in catalog.from_prompts([prompt])]
            in_source = re.search(
                rf"""(?:action|runtime)\w* (?:==|in) [^:\n]*["']{word}["']""", source.read_text("utf-8")
            )
            return bool(in_source) or (
                value not in signature and any(re.search(stated, text, re.M) for text in prompts)
            )

        return Signature(signature.arguments, replace(signature.rules, also_offers=also_offers))

    @cached_property
    def _local(self) -> dict[str, catalog.Arguments]:
        """Returns the tools that have a file or a prompt of their own, with the arguments that their prompts name."""
        found: dict[str, catalog.Arguments] = {Path(file).stem: {} for file in self._files("tools", "[!_]*.py")}
        found |= catalog.from_prompts(self._prompts)
        return {name: arguments for name, arguments in found.items() if name != _FALLBACK_TOOL}

    @cached_property
    def _mentioned(self) -> set[str]:
        """Returns the tools that the system prompt names.

        Hooks can add a tool that has neither a file nor a prompt file, but the model must be told of it.
        """
        return {heading or example for heading, example in _MENTION.findall(self._system_prompt)}

    def _files(self, folder: str, pattern: str) -> list[str]:
        return list(files.get_unique_filenames_in_dirs(subagents.get_paths(self._agent, folder), pattern))

    @cached_property
    def _prompts(self) -> list[str]:
        stamps = [(file, Path(file).stat().st_mtime_ns) for file in self._files("prompts", "agent.system.tool*.md")]
        kept = self._agent.data.setdefault(f"_{paths.NAME}_prompts", {}) if self._agent else {}
        if kept.get("stamps") != stamps:
            kept.update(stamps=stamps, texts=[self._prompt(file) for file, _ in stamps])
        return list(kept["texts"])

    def _prompt(self, file: str) -> str:
        try:
            return str(self._agent.read_prompt(Path(file).name))
        except Exception:  # No agent, or another plugin's template that cannot be filled in here.
            return Path(file).read_text("utf-8", "replace")

    @cached_property
    def _mcp_schemas(self) -> dict[str, Any]:
        return internals.mcp_schemas(self._agent)
