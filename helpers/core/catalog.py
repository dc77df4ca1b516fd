"""The tools an agent has, with the names and types of their arguments."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .replies.signatures import stock_table
from .replies.signatures.signature import Argument, Requirements, Signature

Arguments = Mapping[str, str]
"""Maps each argument's name to its JSON type, which is "" where it is not known."""

Catalog = Mapping[str, Arguments]

STOCK_TOOLS: Catalog = stock_table.SIGNATURES
"""Agent Zero's own tools, for callers that have no host to ask."""


class CompleteCatalog(Catalog):
    """A catalog that holds every tool of an agent, so that a name outside it is no tool."""


_HEADING = re.compile(r"^#{1,3} +[`\"]?([a-z][\w.-]*)[`\"]?(?::|(?<![`\"]) tool)?[ \t]*$", re.M)
_EXAMPLE_NAME = re.compile(r'"tool_name"\s*:\s*"(\w[\w.-]*)')
_EXAMPLE_TOKEN = re.compile(r'"([\w.-]+)"\s*:\s*(?=(.))|"(?:[^"\\]|\\.)*"|[{}]')
_TOOL_BULLET = re.compile(r"^\s*[-*] +`(\w+)`:? +args?\b(.*)$", re.M)
_ARGS_LINE = re.compile(r"^(?:[\w ]{0,30} )?(?:args?|arguments?)\b(.*)$", re.M | re.I)
_BARE_ARGS_LINE = re.compile(r"^(?:\w+ ){0,3}args:? +([\w ,]+?)(?: *\(.*)?$", re.M)
_ARG_BULLET = re.compile(r"^\s*[-*] +`(\w+)`\s*[:(]", re.M)
_NOT_ABOUT_ARGUMENTS = re.compile(
    r"(?im)^[#\s]*(?:actions|methods|operations|modes|types|notes|rules)\b.*\n(?:[ \t]*[-*].*\n?)*"
)
_REQUIRED = re.compile(
    r"(?im)`(\w+)`:? *\((?:\w+, *)?required[,)]|^\s*[-*] +`(\w+)`: required[ ,.;](?!for|if|when|with|unless|only)"
)
_ACTION_BULLET = re.compile(r"^\s*[-*] +`(?:action|method)`:(.*)$", re.M)
_TICKED = re.compile(r"`([A-Za-z_]\w*)`")
_NOT_ARGUMENTS = {"true", "false", "optional", "and", "or", "tool_name", "tool_args"}
_TYPE_BY_FIRST = {'"': "string", "[": "array", "{": "object", "t": "boolean", "f": "boolean"}


def from_prompts(prompts: Iterable[str]) -> dict[str, dict[str, str]]:
    """Returns the tools that the prompts describe, with their arguments.

    It expects prompts as the host writes them: a heading, lines about args, and JSON examples.
    """
    tools: dict[str, dict[str, str]] = {}
    required: dict[str, tuple[str, ...]] = {}
    for prompt in prompts:
        bullets = _TOOL_BULLET.findall(prompt)
        for name, line in bullets:
            _add_names(tools.setdefault(name, {}), _TICKED.findall(line))
        if not bullets and (named := _HEADING.search(prompt) or _EXAMPLE_NAME.search(prompt)):
            about = _NOT_ABOUT_ARGUMENTS.sub("", prompt)
            names = _ARG_BULLET.findall(about) + _TICKED.findall(" ".join(_ARGS_LINE.findall(about)))
            actions = _TICKED.findall(" ".join(_ACTION_BULLET.findall(prompt)))
            names = [name for name in names if name not in actions]
            names += re.findall(r"\w+", " ".join(_BARE_ARGS_LINE.findall(prompt)))
            _add_names(tools.setdefault(named[1], {}), names)
            # With several actions, what one of them requires the others may not.
            if not {"action", "method"} & tools[named[1]].keys() and about == prompt:
                required[named[1]] = tuple(first or second for first, second in _REQUIRED.findall(prompt))
        for example in _EXAMPLE_NAME.finditer(prompt):
            tools.setdefault(example[1], {}).update(_example_arguments(prompt, example.end()))
    return {name: stated(arguments, required.get(name, ())) for name, arguments in tools.items()}


def stated(kinds: dict[str, str], required: tuple[str, ...]) -> Signature:
    """Returns the signature of a tool that is known only from its prompt, so that its types are only hints."""
    arguments = {name: Argument(kind) for name, kind in kinds.items()}
    return Signature(arguments, Requirements((required,), types_are_hints=True))


def from_schema(schema: Any) -> dict[str, str]:
    """Returns the name and type of each argument in the JSON schema of an MCP tool."""
    properties = schema.get("properties") if isinstance(schema, dict) else None
    if not isinstance(properties, dict):
        return {}
    return {name: _schema_type(spec) for name, spec in properties.items()}


def arguments_of(catalog: Catalog, tool: str) -> Arguments:
    """Returns the arguments that a tool takes, or none if the tool is unknown.

    The name may be `tool:action`, which the host accepts, or start with `functions.`, which models add.
    """
    return catalog.get(base_name(tool, catalog), {})


def base_name(tool: str, catalog: Catalog) -> str:
    """Returns the tool's name without a `functions.` before it or an `:action` after it."""
    return tool if tool in catalog else tool.removeprefix("functions.").partition(":")[0]


def _schema_type(spec: Any) -> str:
    if not isinstance(spec, dict):
        return ""
    options = spec.get("anyOf") or spec.get("oneOf")
    types = [_schema_type(option) for option in options] if isinstance(options, list) else spec.get("type")
    kinds = [kind for kind in (types if isinstance(types, list) else [types]) if kind and kind != "null"]
    if "string" in kinds:
        return "string"
    return str(kinds[0]) if kinds else ""


def _add_names(arguments: dict[str, str], names: Iterable[str]) -> None:
    for name in names:
        if name not in _NOT_ARGUMENTS:
            arguments.setdefault(name, "")


def _example_arguments(prompt: str, pos: int) -> dict[str, str]:
    found: dict[str, str] = {}
    depth = 0
    for token in _EXAMPLE_TOKEN.finditer(prompt, prompt.find('"', pos) + 1):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[0] == "}" and depth <= 0:
            break
        if token[1] and depth == 1:
            found[token[1]] = "number" if token[2].isdigit() else _TYPE_BY_FIRST.get(token[2], "")
    return found
