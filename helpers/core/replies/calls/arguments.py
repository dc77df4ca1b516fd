"""Repairs the wrapping, names and types of a call's arguments, where they can only mean one thing."""

import re
from collections.abc import Callable
from typing import Any

from ...verdict import Cause, Fault, Fix, Misread
from ..json import strict
from ..json.json_reader import read_json, read_literal
from ..signatures.signature import Argument, Signature
from .names import squashed

_WRAPPERS = (*strict.ARGS_KEYS, "input", "params", "kwargs", "tool_input")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")
_SEVERAL_ITEMS = re.compile(r"[,;]\s|\n|\.\w{2,4},")


def unwrapped(
    args: dict[str, Any], signature: Signature, is_own_name: Callable[[str], bool], fixes: set[Fix]
) -> dict[str, Any]:
    """Removes extra wrappers from the arguments: `{"args": {"path": "a"}}` becomes `{"path": "a"}`.

    Raises Misread for arguments that were sent as text and cannot be read.
    """
    key = next((key for key in _WRAPPERS if key in args and key not in signature), None)
    if key is None or (signature.missing(args) == () and any(name in signature for name in args)):
        return args
    inner, rest = args[key], {name: value for name, value in args.items() if name != key}
    if isinstance(inner, str) and inner.lstrip().startswith("{") and (signature or _is_broken_json(key, args)):
        inner = from_text(inner, signature, fixes)
    elif not signature:
        return args
    for name in strict.NAME_KEYS:
        if name not in signature and isinstance(rest.get(name), str):
            if not is_own_name(rest.pop(name)):
                return args
            rest = {name: value for name, value in rest.items() if name not in strict.NOTE_KEYS}
    if not isinstance(inner, dict) or any(inner[name] != rest[name] for name in inner.keys() & rest.keys()):
        return args
    fixes.add(Fix.ARGS_WRAPPED)
    return unwrapped(rest | inner, signature, is_own_name, fixes)


def _is_broken_json(key: str, args: dict[str, Any]) -> bool:
    """Tells whether the only argument is `arguments`, and holds text that is not JSON.

    That is how the host passes on a native call's arguments that it could not parse.
    """
    try:
        strict.loads(args[key])
    except ValueError:
        return list(args) == ["arguments"]
    return False


def from_text(text: str, signature: Signature, fixes: set[Fix]) -> dict[str, Any]:
    """Parses arguments that were sent as JSON inside a string. Raises Misread if they cannot be read."""
    text = text.strip()
    # The space tells the reader that the text did not end by being cut off.
    reading = read_json(text + " ", 0, {"": signature}, "")
    if reading.end != len(text):
        raise Misread(Cause.AMBIGUOUS)
    fixes.update(reading.fixes)
    return dict(reading.value)


def renamed(args: dict[str, Any], signature: Signature, fixes: set[Fix]) -> dict[str, Any]:
    """Gives the arguments the names that the tool uses: `filePath` becomes `path`.

    Letter case and style are tried first, then synonyms. The selector, such as `action`, is renamed before the rest,
    since it decides which arguments are needed.
    """
    for name in signature:
        args = _rename(args, name, (name,), signature, fixes)
    args = _rename(args, signature.rules.selector, (), signature, fixes) if signature.rules.selector else args
    args = _reworded(args, signature, fixes)
    if signature.missing(args):
        # If synonyms complete two different sets, the tool would have to choose.
        tries = [_with_synonyms(args, names, signature) for names in signature.needs(args)]
        whole = [each for each in tries if not signature.missing(each)]
        if whole and all(each == whole[0] for each in whole):
            fixes.add(Fix.ARGUMENT_NAME)
            return whole[0]
    elif signature.rules.needs == ((),) and not signature.rules.selector:
        # The tool needs nothing, so it would run on its defaults and pass over what it was given.
        for name in signature:
            args = _rename(args, name, (), signature, fixes)
    return args


def _reworded(args: dict[str, Any], signature: Signature, fixes: set[Fix]) -> dict[str, Any]:
    """Replaces a value with the tool's own word for it: the runtime `bash` becomes `terminal`."""
    for name, argument in signature.arguments.items():
        if not argument.other_words:
            continue
        meant = argument.other_words.get(str(args.get(name)).strip().lower())
        if meant and any(problem.argument == name for problem in signature.problems(args)):
            args = {**args, name: meant}
            fixes.add(Fix.ARGUMENT_VALUE)
    return args


def _with_synonyms(args: dict[str, Any], names: tuple[str, ...], signature: Signature) -> dict[str, Any]:
    for name in names:
        args = _rename(args, name, (), signature, set())
    return args


def _rename(
    args: dict[str, Any], name: str, spellings: tuple[str, ...], signature: Signature, fixes: set[Fix]
) -> dict[str, Any]:
    """Renames the one unknown key that matches `spellings` to `name`.

    With no `spellings`, the argument's synonyms are used.
    """
    if name in args or signature.keys() >= args.keys():
        return args
    wanted = set(map(squashed, spellings or signature.arguments.get(name, Argument()).synonyms))
    candidates = [key for key in args if key not in signature and squashed(key) in wanted]
    if len(candidates) != 1 or sum(squashed(other) == squashed(name) for other in signature) > 1:
        return args
    fixes.add(Fix.ARGUMENT_NAME)
    return {name if key == candidates[0] else key: value for key, value in args.items()}


def could_be_argument(key: str, signature: Signature) -> bool:
    """Tells whether the key is one of the tool's arguments, in another spelling or as a synonym."""
    return any(squashed(key) in map(squashed, (name, *each.synonyms)) for name, each in signature.arguments.items())


def retyped(args: dict[str, Any], signature: Signature, fixes: set[Fix]) -> dict[str, Any]:
    """Converts values to the types that the tool takes: `"true"` becomes `True` for a flag."""
    args = dict(args)
    for problem in signature.problems(args):
        name = problem.argument
        if problem.fault is Fault.MISSING or name not in args or name not in signature:
            continue
        argument = signature.arguments[name]
        if args[name] in (None, "") and argument.through_int:
            del args[name]
        elif (value := _converted(args[name], argument.kind, signature.rules.types_are_hints)) is not None:
            args[name] = value
        else:
            continue
        fixes.add(Fix.ARGUMENT_TYPE)
    return args


def _converted(value: Any, kind: str, is_hint: bool) -> Any:
    """Returns the value as the JSON type `kind`, or None if it has no single meaning in that type.

    Nothing is ever converted to a string.
    """
    text = value.strip() if isinstance(value, str) else ""
    if kind == "boolean":
        return _FLAGS.get(text.lower()) if text.isalpha() or not is_hint else None
    if kind in ("integer", "number"):
        return strict.loads(text) if _NUMBER.fullmatch(text) and not is_hint else None
    if kind in ("array", "object") and text.startswith(("[", "{")):
        value = _literal(text)
        if isinstance(value, list) == (kind == "array"):
            return value
    is_one_item = isinstance(value, dict | int | float) or (isinstance(value, str) and not _SEVERAL_ITEMS.search(text))
    return [value] if kind == "array" and is_one_item else None


def _literal(text: str) -> Any:
    try:
        reading = read_literal(text + " ", 0)
    except Misread:
        return None
    return reading.value if reading.end == len(text) else None
