"""Valid calls whose content looks damaged. The model is asked once; the same call sent again runs."""

import re
from collections.abc import Iterator
from typing import Any

from ..verdict import Call, Cause, Detail, Fault, Refusal
from . import stock
from .action import Action

_PATH_KEY = re.compile(r"(?i)(?:^|_|(?<=[a-z])(?=[PFD]))(?:path|file|filename|dir|directory|folder|cwd|attachment)s?$")
_CONTROL_IN_NAME = re.compile(r"[\t\b\f\r\n][\w.-]")
_STEP = r"[\t\b\f\r][a-z][\w.-]++"
_PATH_START = re.compile(r"[:.](?=[\t\b\f\r\n][a-z])")
_PATH_IN_COMMAND = re.compile(
    rf"""(?:\A|[ "'=(])(?:[C-Hcd]:{_STEP} | [C-H]:\n[a-z][\w.-]*+(?:$|[\t\b\f\r"'])
                        | (?:[A-Za-z]:|\.){_STEP}(?:{_STEP}|(?<=[a-z])\n[a-z]+\b(?![ =(:])))""",
    re.X,
)
_COMMENT = r"^[ \t]*+(?://|\#|/\*|\{/\*|<!--|--|;|%|\[|\()"
_REST = r"(?:the\ )?(?:rest|remainder|remaining|existing|previous|other|original|everything\ else|all\ other|same)"
_AS_IT_WAS = r"(?:unchanged|the\ same|as\ before|as[\ -]is|omitted|unmodified|(?:goes?\ )?here)"
_DOTS = r"[ \t]*+(?:\.\.\.|…)[ \t(\[]*+(?:keep\ )?"
_OMISSION = re.compile(
    rf"""(?:(?:{_COMMENT}|^){_DOTS}(?:{_REST}\b[\w\ '/-]{{0,60}}|[\w\ ]{{0,30}}\bunchanged)
            [ \t)\]]*+(?:\.\.\.|…|(?<=unchanged)|(?<=same))
          | {_COMMENT}{_DOTS}{_REST}\b[\w\ '/-]{{0,60}}
          | {_COMMENT}[ \t(\[]*+(?:
                (?:the\ )?(?:rest|remainder)\ of\ (?:the\ |your\ )?\w+\ (?:\w+\ ){{0,2}}{_AS_IT_WAS}
              | {_REST}\ (?:code|content|functions|methods|imports)\ (?:\w+\ ){{0,2}}{_AS_IT_WAS}
              | (?:the\ )?rest\ (?:is\ )?unchanged
        ))[^\w\n]*+$""",
    re.X | re.I | re.M,
)
_FENCED = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+).*+\n(?>(?![ \t]*+\1).*+\n)*+[ \t]*+\1", re.M)
_TRUNCATED = re.compile(
    r"(?i)(?:[\[(<]+ ?(?:\.\.\. ?)?(?:\w+ ){0,3}truncated(?: \w+){0,4}(?: ?\.\.\.)? ?[\])>]+"
    r"|(?:\.\.\.|…) ?truncated)[\s.…]*+\Z"
)
_SHORTENED_BY_HOST = re.compile(r"<<\s*\d+ CHARACTERS REMOVED TO SAVE SPACE\s*>>")
_QUOTED = re.compile(r"""(?<!\\)"(?>[^"\\]|\\.)*+"|(?<!\w)'[^']*+'|`[^`]*+`""")
_SWALLOWED_ESCAPE = re.compile(r"\x08(?:[\w(\[]|(?<=[\w)\]]\x08))|\x0c[a-z]")
_PLACEHOLDER = re.compile(
    rf"""(?:{_COMMENT}|^)(?:{_DOTS}|(?<=[(\[]))
        (?:(?:repeat|continu)\w*\ [\w\ ]{{0,30}}\d|(?:and\ )?so\ on\ [\w\ ]{{0,30}}\d|(?:and\ )?\d++\ more\b)
        [\w\ -]{{0,30}}[^\w\n]*+$""",
    re.X | re.I | re.M,
)
_ONLY_A_LABEL = re.compile(r"(?i)\s*+[\[<](?:\w++ ){0,3}(?:contents?|text) (?:of|from|goes|here)\b[\w ./-]*+[\]>]\s*+")
_OWN_TAG = re.compile(
    r"""(?:</(content|parameter|invoke|function|tool_call|arg_value)>|</content>\s*+<parameter[ =].*+)\s*+\Z"""
)
_OWN_TOKEN = re.compile(r"<[|｜][^<>\s]{1,30}[|｜]>")
_MARKDOWN_CODE = re.compile(r"```.*|`[^`]+`", re.S)
_DECORATED_PATH = re.compile(r"""\A(["'`]|\*\*).*\1\Z|\[([^\[\]]+)\]\((?:\w+://[^()]+|[^()]*\2)\)""")
_ENTITY = re.compile(r"&(?:amp|[gl]t|quot|apos|#39|#x27);")
MIN_LINES, MAX_LINE = 3, 200


def lost_paths(call: Call) -> Iterator[Refusal]:
    r"""Yields a question for each Windows path that seems to have lost its backslashes.

    `"C:\temp\new"` is valid JSON, and decodes to a tab and a line break.
    """
    for action, key, text in texts_in(call):
        if _swallowed_path(key, text):
            yield Refusal(Cause.BACKSLASH, call=call, detail=_detail(Fault.SWALLOWED_PATH, action, key))


def damaged_arguments(call: Call) -> Iterator[Refusal]:
    """Yields a question for each command or path that looks damaged, such as a command with `&amp;&amp;` in it."""
    for action, key, text in texts_in(call):
        is_code = action.tool in stock.TERMINALS and key == "code"
        found = {
            Fault.ENTITIES: is_code and action.verb == "terminal" and _has_entities(text),
            Fault.ESCAPED_TWICE: is_code and action.verb in ("python", "nodejs") and _is_escaped_twice(text),
            Fault.SWALLOWED_ESCAPE: ("\b" in text or "\f" in text) and _SWALLOWED_ESCAPE.search(text),
            Fault.WRAPPED_VALUE: action.tool not in (stock.RESPONSE, *stock.OWN_TOOLS)
            and _is_wrapped(key, text.strip(), is_code),
        }
        for fault in filter(found.get, found):
            yield Refusal(Cause.SUSPECT, call=call, detail=_detail(fault, action, key))


def _is_wrapped(key: str, text: str, is_command: bool) -> bool:
    if _OWN_TOKEN.match(text) or _OWN_TOKEN.fullmatch(text, max(0, text.rfind("<"))):
        return key in ("content", "new_text") or is_command or _PATH_KEY.search(key) is not None
    if is_command:
        return _MARKDOWN_CODE.fullmatch(text) is not None
    return _PATH_KEY.search(key) is not None and _DECORATED_PATH.search(text) is not None


def texts_in(call: Call) -> Iterator[tuple[Action, str, str]]:
    """Yields each string in the call's arguments, with its key and the call of a batch that it belongs to."""
    return ((action, key, text) for action in Action(call).parts for key, text in texts(action.call.args))


def _detail(fault: Fault, action: Action, key: str) -> Detail:
    return Detail(fault, {"tool": action.call.name, "argument": key}, path=action.path)


def faults_of_text(content: str, is_parsed: bool = False) -> Iterator[Fault]:
    """Yields what looks wrong with the new text for a file, such as `# ... rest unchanged`.

    If a parser has accepted the result, only the faults that a parser cannot see are looked for.
    """
    if _TRUNCATED.search(content[-120:]) or _SHORTENED_BY_HOST.search(content):
        yield Fault.TRUNCATED
    # A document may show such a comment in a block of code. A file that is one block is no document.
    outside_blocks = content if content.lstrip().startswith("```") else _FENCED.sub("", content)
    if _OMISSION.search(outside_blocks):
        yield Fault.OMISSION
    if _PLACEHOLDER.search(outside_blocks) or _ONLY_A_LABEL.fullmatch(content):
        yield Fault.PLACEHOLDER
    if not is_parsed and (tag := _OWN_TAG.search(content[-300:])) and (not tag[1] or f"<{tag[1]}" not in content):
        yield Fault.OWN_TAGS
    if not is_parsed and _is_escaped_twice(content):
        yield Fault.ESCAPED_TWICE


def _is_escaped_twice(text: str) -> bool:
    if "\n" in text.rstrip("\n"):
        return False
    # Within quotes, as in a line of JSON or a minified script, `\n` is the text's own.
    breaks = _QUOTED.sub("", text).count("\\n")
    return breaks >= MIN_LINES - 1 and text.count("\\n") >= MIN_LINES and len(text) / breaks <= MAX_LINE


def _has_entities(command: str) -> bool:
    """Tells whether a shell command has HTML entities such as `&amp;`.

    Between quotes, or in a here-document, they are text and do not count.
    """
    return "&" in command and _ENTITY.search(_QUOTED.sub("", command.partition("<<")[0])) is not None


def _swallowed_path(key: str, text: str) -> bool:
    """Tells whether a path in the text has a control character where a backslash and a letter were meant."""
    if _PATH_KEY.search(key):
        return _CONTROL_IN_NAME.search(text.lstrip("\r\n")) is not None
    starts = _PATH_START.finditer(text) if key in stock.COMMAND_KEYS else ()
    return any(_PATH_IN_COMMAND.search(text, max(0, start.start() - 2), start.end() + 200) for start in starts)


def texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yields each string inside a JSON value, with the nearest key above it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from texts(item, inner)
