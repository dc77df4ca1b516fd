"""The envelope as a JSON schema, for providers that can hold a model to one.

It fixes the form and never the content: we know only a part of what a tool takes, so its arguments stay open.
"""

from collections.abc import Sequence
from typing import Any

from ...catalog import Catalog
from ...verdict import Call
from ...work import stock
from ..signatures.signature import Signature
from . import names

_EDITOR = "action path content old_text new_text patch_text edits line_from line_to"
_KEY_ORDER = {
    "code_execution_tool": "runtime session reset code",
    "code_execution_remote": "runtime session reset code",
    "text_editor": _EDITOR,
    "text_editor_remote": _EDITOR,
    "call_subordinate": "profile message reset",
}
"""The order of each tool's arguments in the host's examples.

A server turns the schema into a grammar, which fixes the order of the keys that it is given.
"""

# Spelt out: some servers drop the whole schema over an empty one inside it, and LiteLLM closes a bare object.
_OBJECT = {"type": "object", "additionalProperties": True}
_ANY = {"anyOf": [*({"type": kind} for kind in ("string", "number", "boolean", "null", "array")), _OBJECT]}


def for_any(tools: Sequence[str]) -> dict[str, Any]:
    """Returns the schema of a call to any of the tools, with any arguments."""
    return _envelope(tools, _OBJECT)


def for_attempt(call: Call, catalog: Catalog) -> dict[str, Any] | None:
    """Returns the schema of a call to the tool and action that the model has just tried.

    Returns None unless the call names a tool, and a real action where that tool has any.
    """
    if (named := names.resolve(call.name, catalog)) is None:
        return None
    signature = Signature.of(catalog[named.tool])
    selector, action = signature.rules.selector, signature.action_of(call.args) or named.action
    if (selector and action not in signature.rules.actions) or (not selector and "action" in signature):
        return None
    # The model may have to read the file before it can patch it.
    if named.tool in stock.EDITORS and action == "patch":
        return None
    keys = _KEY_ORDER.get(named.tool, selector).split()
    needed = {selector, *set.intersection(*map(set, signature.needs({selector: action})))}
    # A grammar puts the required keys first, so one that follows an optional key is left optional.
    required = keys[: next((place for place, key in enumerate(keys) if key not in needed), len(keys))]
    properties = {key: {"type": "string", "enum": [action]} if key == selector else _ANY for key in keys}
    return _envelope([named.tool], {**_OBJECT, "properties": properties, "required": required} if keys else _OBJECT)


def _envelope(tools: Sequence[str], arguments: dict[str, Any]) -> dict[str, Any]:
    properties = {
        "thoughts": {"type": "array", "items": {"type": "string"}},
        "headline": {"type": "string"},
        "tool_name": {"type": "string", "enum": list(tools)},
        "tool_args": arguments,
    }
    return {
        "type": "object",
        "properties": properties,
        "required": ["tool_name", "tool_args"],
        "additionalProperties": False,
    }
