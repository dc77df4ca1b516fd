"""The envelope as a JSON schema, for providers that can hold a model to one."""

from collections.abc import Sequence
from typing import Any

from ..catalog import Catalog
from .signature import Argument, Signature

# Spelt out: some servers drop the whole schema over an empty one inside it.
_ITEM = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "object")]}
_ANY = {"anyOf": [*_ITEM["anyOf"], {"type": "array", "items": _ITEM}]}


def envelope(tools: Sequence[str], catalog: Catalog, with_thoughts: bool) -> dict[str, Any]:
    """An object at the top, which is all that some providers take. So a name is not tied to its arguments."""
    forms = [form for tool in tools for form in _forms(Signature.of(catalog[tool]))]
    notes = {"thoughts": {"type": "array", "items": {"type": "string"}}, "headline": {"type": "string"}}
    properties = {
        **(notes if with_thoughts else {}),
        "tool_name": {"type": "string", "enum": list(tools)},
        "tool_args": forms[0] if len(forms) == 1 else {"anyOf": forms},
    }
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _forms(signature: Signature) -> list[dict[str, Any]]:
    """One for each set of arguments that makes a whole call."""
    rules = signature.rules
    properties = {name: _property(argument, rules.types_are_hints) for name, argument in signature.arguments.items()}
    actions_by_needs: dict[tuple[str, ...], list[str]] = {}
    for action in rules.actions or [""]:
        for needs in signature.needs({rules.selector: action}):
            actions_by_needs.setdefault(needs, []).append(action)
    forms = []
    for needs, actions in actions_by_needs.items():
        chosen = {rules.selector: {"type": "string", "enum": actions}} if rules.selector else {}
        required = list(dict.fromkeys([*chosen, *needs]))
        # What we know of a tool may be only a part of what it takes.
        is_open = rules.types_are_hints or not properties
        forms.append(
            {"type": "object", "properties": properties | chosen, "required": required, "additionalProperties": is_open}
        )
    return forms


def _property(argument: Argument, is_hint: bool) -> dict[str, Any]:
    if is_hint or not argument.kind:
        return _ANY
    schema: dict[str, Any] = {"type": argument.kind, **({"items": _ITEM} if argument.kind == "array" else {})}
    return {**schema, "enum": list(argument.choices)} if argument.choices else schema
