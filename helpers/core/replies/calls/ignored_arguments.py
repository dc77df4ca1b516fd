"""Arguments that a tool would pass over, although they show that the model wants something else done.

The editor's write ignores `append: true` and overwrites the file. The terminal ignores `cwd` and runs elsewhere.
"""

import re
from collections.abc import Iterator
from typing import Any

from ...verdict import Detail, Fault, Fix
from ...work import stock
from ..signatures.signature import Signature
from .names import squashed

_NEW_TEXT = re.compile(r"contents?|text|body|code|lines|value|replace(ment|with)?|new(text|content|str|string|lines?)?")
_OLD_TEXT = re.compile(r"old(text|content|str|string)?|search|find")
_PART_OF_FILE = re.compile(
    rf"{_OLD_TEXT.pattern}|append|prepend|edits|patchtext|from|to|(insert|start|end)?line(from|to|start|end|number|no|range)?"
)
_TRIAL = re.compile(r"dryrun|preview|simulate")
_ELSEWHERE = re.compile(rf"{_TRIAL.pattern}|cwd|(work(ing)?)?dir(ectory)?|folder|host|container|env")
_HARMLESS = re.compile(
    r"overwrite|force|(create|make|mk).*|open.*|timeout|session|reset|id|replaceall|count|destination|lang(uage)?"
    r"|(file|content|mime)(type|name)|format|title|headline|summary|description|purpose|message|comment|notes?"
    r"|thoughts?|reason(ing)?|explanation|tags|labels"
)
"""Matches the names of arguments that an edit can do without. The model is asked about any other that is unknown."""
_REPLACES_FILE = re.compile(r"overwrite|replace|truncate")
_NO = ("false", "no", "0")
_PATCH_FORMS = (("old_text", "new_text"), ("patch_text",), ("edits",))
_READ_BY_EDITOR = re.compile(r"action|path|(old|new|patch)text|edits|line(from|to)")
_WHOLE_FILE_MODE = re.compile(r"(?i)w[bt+]?|write|overwrite|create|replace|text|0?o?[0-7]{3}")
_APPEND_MODE = re.compile(r"(?i)a[bt+]?|append")


def with_content_named(tool: str, args: dict[str, Any], fixes: set[Fix]) -> dict[str, Any]:
    """Renames the new text of each line edit to `content`. Without that key, the editor deletes the lines."""
    if stock.editor_action(tool, args) != "patch" or not isinstance(args.get("edits"), list):
        return args
    edits = [_with_content(edit) if isinstance(edit, dict) else edit for edit in args["edits"]]
    if edits != args["edits"]:
        fixes.add(Fix.ARGUMENT_NAME)
    return {**args, "edits": edits}


def without_placeholders(tool: str, args: dict[str, Any], fixes: set[Fix]) -> dict[str, Any]:
    """Drops the empty values that the editor would stumble over, such as `patch_text: ""` beside a real `old_text`."""
    action, unused = stock.editor_action(tool, args), ["line_to"]
    if action == "patch":
        used = [form for form in _PATCH_FORMS if any(args.get(key) for key in form)]
        unused = [key for form in _PATCH_FORMS if len(used) == 1 and form not in used for key in form]
    empty = [key for key in unused if action in ("read", "patch") and args.get(key) in ("", [])]
    if empty:
        fixes.add(Fix.EMPTY_ARGUMENTS)
    return {key: value for key, value in args.items() if key not in empty}


def find(tool: str, args: dict[str, Any], signature: Signature) -> list[Detail]:
    """Returns each argument that the tool would ignore. A finding is sure if running the call would lose data."""
    if not signature.rules.actions and tool not in stock.DELETES_MEMORIES:
        return []
    action = stock.editor_action(tool, args)
    if action in ("write", "patch"):
        found = list(_in_write(args) if action == "write" else _in_patch(args))
    elif tool in stock.TERMINALS and args.get("code"):
        found = [(key, False) for key in _given(args) if _ELSEWHERE.fullmatch(squashed(key))]
    else:
        found = [(key, False) for key in _given(args) if tool in stock.DELETES_MEMORIES and _TRIAL.match(squashed(key))]
    if action == "write":
        fault = Fault.IGNORED_IN_WRITE
    elif action:
        fault = Fault.IGNORED_IN_PATCH
    else:
        fault = Fault.IGNORED
    return [Detail(fault, {"tool": tool, "argument": key}, is_sure=is_sure) for key, is_sure in dict.fromkeys(found)]


def _with_content(edit: dict[str, Any]) -> dict[str, Any]:
    texts = [key for key, value in edit.items() if isinstance(value, str) and _NEW_TEXT.fullmatch(squashed(key))]
    if "content" in edit or len(texts) != 1:
        return edit
    return {"content" if key == texts[0] else key: value for key, value in edit.items()}


def _in_write(args: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Yields each argument that a write would ignore, and whether that would surely lose data."""
    for key, value in args.items():
        if _REPLACES_FILE.fullmatch(squashed(key)) and str(value).lower() in _NO:
            yield key, False
    for key, value in _given(args).items():
        name = squashed(key)
        if name.endswith("mode"):
            if not _WHOLE_FILE_MODE.fullmatch(str(value)):
                yield key, _APPEND_MODE.fullmatch(str(value)) is not None
        elif _PART_OF_FILE.fullmatch(name):
            yield key, True
        elif key not in ("action", "path", "content") and _may_steer(name, value, "write", args.get("content")):
            yield key, False


def _in_patch(args: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Yields each argument that a patch would ignore, and whether that would surely lose data."""
    edits = [edit for edit in args["edits"] if isinstance(edit, dict)] if isinstance(args.get("edits"), list) else []
    deletes = any(not edit.get("content") for edit in edits) or bool(args.get("old_text") and not args.get("new_text"))
    for key, value in _given(args).items():
        if _READ_BY_EDITOR.fullmatch(name := squashed(key)):
            continue
        if deletes and _NEW_TEXT.fullmatch(name):
            yield key, True
        elif _may_steer(name, value, "patch", "replace", args.get("new_text")):
            yield key, False
    for edit in edits:
        yield from _in_line_edit(edit)


def _in_line_edit(edit: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Yields each key of one item of `edits` that the editor would ignore, and whether that would surely lose data."""
    if "to" not in edit:
        operation = "insert"
    elif edit.get("content"):
        operation = "replace"
    else:
        operation = "delete"
    for key, value in _given(edit).items():
        name = squashed(key)
        # Beside a range and its new text, the old text only says what the range holds.
        if key in ("from", "to", "content") or (operation == "replace" and _OLD_TEXT.fullmatch(name)):
            continue
        if not edit.get("content") and (_NEW_TEXT.fullmatch(name) or _OLD_TEXT.fullmatch(name)):
            yield key, True
        elif _may_steer(name, value, operation, edit.get("content")):
            yield key, False


def _may_steer(name: str, value: Any, *done_anyway: Any) -> bool:
    """Tells whether an unknown argument may change what is to be done.

    It does not if it is a remark, or if its value is among `done_anyway`: the action, or the text that is written.
    """
    if name == "encoding":
        return squashed(str(value)) not in ("utf8", "ascii")
    return value not in done_anyway and not _HARMLESS.fullmatch(name)


def _given(args: dict[str, Any]) -> dict[str, Any]:
    """Returns the arguments without the empty values with which some models fill every argument.

    A 0 is kept if it is the line to insert at.
    """
    return {
        key: value
        for key, value in args.items()
        if (value and str(value).lower() not in (*_NO, "none", "null"))
        or (str(value) == "0" and "insert" in key.lower())
    }
