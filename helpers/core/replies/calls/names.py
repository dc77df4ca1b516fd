"""Finds the tool that a name stands for. Spelling is repaired, but a name that is only similar never is."""

import difflib
import re
from dataclasses import dataclass

from ...catalog import Catalog
from ..signatures.signature import Signature

_SEPARATOR = re.compile(r"__|::|[./:]")
_PACKAGING = ("functions", "function", "tools", "tool", "defaultapi", "mcp", "agentzero", "a0")
"""The namespaces that can be dropped from a tool's name. Any other may stand for another machine."""


@dataclass(frozen=True)
class Named:
    tool: str
    action: str = ""


def squashed(name: str) -> str:
    """Returns the name in lower case and without separators: `File_Path` becomes `filepath`."""
    return re.sub(r"[\W_]", "", name).lower()


def resolve(name: str, catalog: Catalog) -> Named | None:
    """Returns the tool, and any action, that the name stands for. Returns None unless exactly one tool matches."""
    if name in catalog:
        return Named(name)
    tool, colon, action = name.partition(":")
    if colon and tool in catalog and squashed(action) != squashed(tool):
        return Named(tool, action)
    found = {Named(match) for match in _spelt_like(name, catalog)} or _by_parts(_SEPARATOR.split(name), catalog)
    return found.pop() if len(found) == 1 else None


def _spelt_like(name: str, catalog: Catalog) -> set[str]:
    """Returns the tools that match the name but for case, separators, a final "tool" or its being written twice."""
    word = squashed(name)
    half = word[: len(word) // 2]
    forms = {form.removesuffix("tool") for form in (word, half if half * 2 == word else word)} - {""}
    return {tool for tool in catalog if squashed(tool).removesuffix("tool") in forms}


def _by_parts(parts: list[str], catalog: Catalog) -> set[Named]:
    """Returns the tools that a name in parts may mean, such as `text_editor.read` or `functions.wait`."""
    # An MCP tool's own namespace is its server.
    if len(parts) == 1:
        return {
            Named(tool) for tool in catalog if "." in tool and squashed(tool.partition(".")[2]) == squashed(parts[0])
        }
    if tools := _spelt_like(parts[0], catalog):
        action = "_".join(parts[1:])
        return {Named(tool, action) for tool in tools if action.lower() in Signature.of(catalog[tool]).rules.actions}
    is_server = any(tool.startswith(f"{parts[0]}.") for tool in catalog)
    if is_server or squashed(parts[0]) not in _PACKAGING:
        return set()
    return {Named(tool) for tool in _spelt_like(".".join(parts[1:]), catalog)} or (
        _by_parts(parts[1:], catalog) if len(parts) > 2 else set()
    )


def likeliest_first(name: str, argument_names: set[str], catalog: Catalog, hints: dict[str, str]) -> list[str]:
    """Returns all tools, with the one that the model most likely meant first.

    `hints` holds, for a tool, words that models use in its place.
    """
    words = _words(name)

    def likelihood(tool: str) -> float:
        signature = Signature.of(catalog[tool])
        takes = {word for key, argument in signature.arguments.items() for word in (key, *argument.synonyms)}
        spelling = difflib.SequenceMatcher(None, name[:80].lower(), tool).ratio()
        return 2 * len(words & _words(f"{tool} {hints.get(tool, '')}")) + bool(argument_names & takes) + spelling

    return sorted(catalog, key=likelihood, reverse=True)


def is_related(name: str, tool: str, hints: dict[str, str]) -> bool:
    """Tells whether the name shares a word with the tool's name or with its hints."""
    return not _words(name).isdisjoint(_words(f"{tool} {hints.get(tool, '')}"))


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())) - {"tool"}
