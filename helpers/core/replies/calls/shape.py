"""Turn a value that has been read into a call, whatever shape the model gave its envelope."""

import re
from typing import Any

from ...catalog import Catalog, arguments_of, base_name
from ...verdict import Call, Cause, Fix, Misread, dump_json
from ...work import stock
from ..json import strict
from ..json.strict import ARGS_KEYS, ENVELOPE_KEYS, NAME_KEYS
from ..signatures.signature import Signature
from . import arguments

WRAPPER_KEYS = ("actions", "tool_calls", "tool_call", "function_call", "function")
_ECHO_KEYS = ("tool_result", "system_warning", "user_message")
_REMARK = re.compile(
    r"(?i)thought|think|reason|reflect|rationale|explan|confiden|certaint|observ|comment|^(?:plan|notes?)$"
)
_NAME_SEARCH = 2000
_SOME_NAME = re.compile(r'"(?:tool_name|tool|function|action)": [\[{]*"\w')
_TRANSPORT_KEYS = ("id", "type", "index", "tool_call_id", "call_id")
_USUAL_KEYS = {
    **{key.replace("_", ""): key for key in ENVELOPE_KEYS},
    **dict.fromkeys(("params", "input", "toolinput", "actioninput", "toolarguments", "toolparameters"), "args"),
}


def is_echo(value: Any) -> bool:
    """Tells whether the value is a message that the host sent to the model, repeated back."""
    return (
        isinstance(value, dict) and any(key in value for key in _ECHO_KEYS) and not any(k in value for k in ARGS_KEYS)
    )


def to_call(value: Any, catalog: Catalog, declared: bool = False) -> Call | None:
    """Returns the call that a parsed value holds, or None if the value is only data.

    `declared` says that markup around the value announced a call. Raises Misread for a call that cannot be used.
    """
    fixes: set[Fix] = set()
    call = _unwrap(value, catalog, declared, fixes)
    if call is None:
        if declared:
            raise Misread(_why_no_name(value, catalog))
        return None
    if _holds_second_call(call, catalog):
        raise Misread(Cause.SEVERAL)
    return Call(call.name, call.args, call.notes, frozenset(fixes)) if fixes else call


def lacks_arguments(call: Call, catalog: Catalog) -> bool:
    """Tells whether the call plainly lacks its arguments, as far as that shows without fitting it to its tool."""
    if call.name == stock.RESPONSE:
        text = stock.answer_of(call)
        return not isinstance(text, str) or not text.strip()
    return Fix.ARGS_LEFT_OUT in call.fixes and ":" not in call.name and bool(arguments_of(catalog, call.name))


def same_call(one: Call, other: Call) -> bool:
    return one.name == other.name and one.args == other.args


def _holds_second_call(call: Call, catalog: Catalog) -> bool:
    """Tells whether another call stands among the call's arguments, as it does when a brace closes too late."""
    if "tool_name" not in call.args or not any(key in call.args for key in ARGS_KEYS):
        return False
    known = arguments_of(catalog, call.name)
    return "tool_name" not in known and (stock.answer_of(call) is not None or any(key in known for key in call.args))


def _with_usual_keys(value: dict[str, Any], catalog: Catalog) -> dict[str, Any]:
    """Renames the envelope's keys that are in another letter case or style, or have other frameworks' names."""
    if "tool_name" in value and "tool_args" in value:
        return value
    own = {key for name in NAME_KEYS if isinstance(value.get(name), str) for key in arguments_of(catalog, value[name])}
    renamed: dict[str, Any] = {}
    for key, item in value.items():
        usual = _USUAL_KEYS.get(re.sub("[ _-]", "", key).lower(), key)
        if key == "action" and "action_input" in value:
            usual = "tool"
        keeps_name = (
            key in own or usual in value or usual in renamed or (usual == "args" and not isinstance(item, dict))
        )
        renamed[key if keeps_name else usual] = item
    return renamed


def _unwrap(value: Any, catalog: Catalog, declared: bool, fixes: set[Fix]) -> Call | None:
    """Returns the call in the value, looking inside lists and wrappers such as `{"tool_calls": [...]}`."""
    if isinstance(value, list):
        calls = [call for item in value if isinstance(item, dict) and (call := _unwrap(item, catalog, declared, fixes))]
        if not calls:
            return None
        if len(calls) < len(value) or not all(same_call(call, calls[0]) for call in calls):
            first = _unwrap(value[0], catalog, declared, set()) if isinstance(value[0], dict) else None
            raise Misread(Cause.SEVERAL, call=first)
        fixes.add(Fix.WRAPPER)
        return calls[0]
    if not isinstance(value, dict):
        return None
    if "tool_name" not in value:
        for key in WRAPPER_KEYS:
            if call := _unwrap(value.get(key), catalog, declared, fixes):
                fixes.add(Fix.WRAPPER)
                notes = _tidy({key: value[key] for key in strict.NOTE_KEYS if key in value})
                return Call(call.name, call.args, notes | call.notes)
    usual = _with_usual_keys(value, catalog)
    call = _envelope(usual, catalog, declared, fixes)
    if call and usual.keys() != value.keys():
        fixes.add(Fix.KEY_ALIAS)
    return call


def _envelope(value: dict[str, Any], catalog: Catalog, declared: bool, fixes: set[Fix]) -> Call | None:
    """Returns the call that one object spells out, or None if the object is only data."""
    name_key = next((key for key in NAME_KEYS if isinstance(value.get(key), str) and value[key].strip()), None)
    args_keys = [key for key in ARGS_KEYS if value.get(key) is not None]
    thinks = "thoughts" in value and (isinstance(value["thoughts"], list) or name_key or value.keys() <= ENVELOPE_KEYS)
    protocol = declared or thinks or "tool_name" in value or "tool_args" in value
    if name_key is None or is_echo(value):
        if protocol and is_echo(value) and "tool_result" in value:
            raise Misread(Cause.OWN_RESULT)
        if protocol:
            raise Misread(Cause.ECHO if is_echo(value) else _why_no_name(value, catalog))
        if len(value) == 1 and next(iter(value)) in catalog and isinstance(next(iter(value.values())), dict):
            raise Misread(Cause.UNREADABLE)
        return None
    name = value[name_key].strip()
    rest = {key: item for key, item in value.items() if key != name_key and key not in ARGS_KEYS}
    if not protocol and not _names_a_tool(name_key, name, [value[key] for key in args_keys], rest, catalog):
        return None
    if name.startswith("functions.") and name not in catalog:
        name = name.removeprefix("functions.")
        fixes.add(Fix.NAME_PREFIX)
    if not all(name.split(":", 1)):
        raise Misread(Cause.UNREADABLE)

    given = [value[key] for key in args_keys if value[key] not in ({}, "", [])]
    if any(other != given[0] for other in given[1:]):
        raise Misread(Cause.AMBIGUOUS)
    args = _arguments(given[0], name, catalog, fixes) if given else {}
    if stray := _stray_arguments(rest, args if args_keys else None, name, catalog):
        args = args | {key: rest.pop(key) for key in stray}
        fixes.add(Fix.FLATTENED)
    if not args and not args_keys:
        fixes.add(Fix.ARGS_LEFT_OUT)
    as_asked = value.get("tool_name") == name and value.get("tool_args") == args
    if not as_asked and (not fixes or name_key != "tool_name" or args_keys[:1] not in ([], ["tool_args"])):
        fixes.add(Fix.KEY_ALIAS)
    return Call(name, args, _tidy(rest))


def _why_no_name(value: Any, catalog: Catalog) -> Cause:
    """Returns the cause for refusing an envelope with no usable tool name.

    A name in the wrong place or of the wrong type is still a name, so such a call is only unreadable.
    """
    rest = (
        {key: item for key, item in value.items() if key not in strict.NOTE_KEYS} if isinstance(value, dict) else value
    )
    text = dump_json(rest)[:_NAME_SEARCH]
    named = _SOME_NAME.search(text) or any(word in catalog for word in re.findall(r'"([\w.-]+)"', text))
    return Cause.UNREADABLE if named else Cause.NO_TOOL


def _names_a_tool(name_key: str, name: str, given: list[Any], rest: dict[str, Any], catalog: Catalog) -> bool:
    """Tells whether an object without the host's own keys is a call all the same.

    The keys `name` and `arguments` are also common in plain data, and in the definition of a tool.
    """
    has_args = bool(given)
    if "description" in rest and (has_args or "description" not in arguments_of(catalog, name)):
        return False
    # The bare host runs `tool` with an object in `args`.
    as_host_takes_it = name_key == "tool" and has_args and isinstance(given[0], dict) and rest.keys() <= ENVELOPE_KEYS
    if has_args and (as_host_takes_it or rest.get("type") == "function" or name.startswith("functions.")):
        return True
    if base_name(name, catalog) not in catalog:
        return False
    keys = rest.keys() - ENVELOPE_KEYS
    return has_args or (bool(keys) and keys <= arguments_of(catalog, name).keys())


def _arguments(given: Any, name: str, catalog: Catalog, fixes: set[Fix]) -> dict[str, Any]:
    if isinstance(given, dict):
        return given
    if isinstance(given, list) and len(given) == 1 and isinstance(given[0], dict):
        fixes.add(Fix.WRAPPER)
        return given[0]
    if not isinstance(given, str):
        raise Misread(Cause.NO_ARGUMENTS)
    fixes.add(Fix.ARGS_STRING)
    text = given.strip()
    if name == stock.RESPONSE and not (
        text.startswith("{") and text[1:].lstrip(" \n\"'").startswith(("text", "message"))
    ):
        return {"text": given}
    if not text.startswith("{"):
        raise Misread(Cause.NO_ARGUMENTS)
    return arguments.from_text(text, Signature.of(arguments_of(catalog, name)), fixes)


def _stray_arguments(rest: dict[str, Any], args: dict[str, Any] | None, name: str, catalog: Catalog) -> list[str]:
    """Returns the keys beside the tool's name that are really its arguments.

    `args` is None if the envelope has none at all.
    """
    keys = [key for key in rest if key not in strict.NOTE_KEYS and key not in (args or ())]
    if not keys:
        return []
    known = arguments_of(catalog, name)
    is_transport = bool(args) or rest.get("type") in ("function", "tool_use", "function_call")
    keys = [key for key in keys if key not in _TRANSPORT_KEYS or (key in known and not is_transport)]
    unknown = [key for key in keys if key not in known and not _REMARK.search(key)]
    if args is None and known and not all(arguments.could_be_argument(key, Signature.of(known)) for key in unknown):
        # The key may be an argument under another name, or a remark. Taking it and dropping it are both guesses.
        raise Misread(Cause.NO_ARGUMENTS)
    return [key for key in keys if key in known or (args is None and key in unknown)]


def _tidy(notes: dict[str, Any]) -> dict[str, Any]:
    """Makes the thoughts a list of strings, and the headline a string.

    Other repair plugins reject an envelope whose thoughts are anything else.
    """
    thoughts = notes.get("thoughts", [])
    if not isinstance(thoughts, list) or not all(type(item) is str for item in thoughts):
        items = thoughts if isinstance(thoughts, list) else [thoughts]
        notes["thoughts"] = [item if isinstance(item, str) else dump_json(item) for item in items if item is not None]
    if not isinstance(notes.get("headline", ""), str):
        notes["headline"] = dump_json(notes["headline"])
    return notes
