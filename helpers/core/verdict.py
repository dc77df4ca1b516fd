"""What a reply can turn out to be: a call, an answer or a refusal."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

MAX_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 64
OUTCOMES = ("clean", "repaired", "answered", "refused")

_SURROGATE = re.compile("[\ud800-\udfff]")


class Described(StrEnum):
    """A stable name for programs, with a phrase for people."""

    phrase: str

    def __new__(cls, name: str, phrase: str = "") -> Self:
        member = str.__new__(cls, name)
        member._value_ = name
        member.phrase = phrase
        return member


class Fix(Described):
    """A repair that was made to a reply."""

    QUOTES = "unescaped_quotes", "unescaped quotes"
    CONTROL = "raw_newlines", "raw newlines or tabs"
    BACKSLASH = "lone_backslashes", "lone backslashes"
    COMMA = "commas", "trailing or missing commas"
    COMMENT = "comments", "comments"
    LITERAL = "python_literals", "Python or JavaScript literals"
    THOUGHTS = "unclosed_thoughts", "unclosed thoughts list"
    EXTRA_BRACE = "extra_brace", "one brace too many"
    LAST_BRACE = "last_brace", "last brace missing"
    FENCE = "fence", "code fence"
    PROSE = "surrounding_text", "text around the call"
    NARRATED = "narration", "narration before the call"
    TRAILING = "text_after_call", "text after the call"
    FIRST_OF_SEVERAL = "first_of_several", "the first of several calls"
    THINK = "think_block", "think block"
    ECHO = "echoed_result", "echoed tool result"
    STRAY_TAG = "stray_tags", "stray closing tags"
    REASONING = "reasoning_channel", "call on the reasoning channel"
    DUPLICATE = "duplicate_call", "the same call twice"
    KEY_ALIAS = "key_alias", "other names for tool_name and tool_args"
    ARGS_STRING = "arguments_as_string", "arguments sent as a string"
    FLATTENED = "flattened_arguments", "arguments outside tool_args"
    WRAPPER = "wrapper", "call inside a list or wrapper"
    NAME_PREFIX = "name_prefix", "prefix on the tool's name"
    TOOL_NAME = "tool_spelling", "the tool's name spelt differently"
    ARGUMENT_NAME = "argument_names", "other names for arguments"
    ARGUMENT_TYPE = "argument_types", "arguments of another type"
    ARGUMENT_VALUE = "argument_values", "another word for one of the tool's choices"
    LINE_NUMBERS = "line_numbers", "the editor's line numbers copied into the text"
    PATH_END = "path_end", "a line break or a tag at the end of a path"
    EMPTY_ARGUMENTS = "empty_arguments", "empty arguments that the tool would reject"
    ARGS_WRAPPED = "wrapped_arguments", "arguments wrapped once more"
    ARGS_LEFT_OUT = "no_tool_args", "tool_args left out"
    DIALECT = "dialect", "native call syntax"
    CONTINUED = "continued", "cut off and continued"
    JSON_REPAIR = "json_repair", "mended by json_repair"
    UTILITY = "utility_model", "mended by the utility model"


class Cause(Described):
    """The reason why a reply was refused."""

    CUT_OFF = "cut_off", "it was cut off"
    FILTERED = "content_filter", "the provider's content filter ended it"
    SEVERAL = "several_calls", "it held several different calls"
    NO_TOOL = "no_tool_name", "it named no tool"
    NO_ARGUMENTS = "missing_arguments", "the call's arguments were missing"
    EMPTY = "empty", "it was empty"
    AMBIGUOUS = "ambiguous", "it can be read in more than one way"
    BACKSLASH = "ambiguous_backslash", "a backslash in it may or may not be an escape"
    INTENT = "unclear_intent", "its call may be only an example"
    UNREADABLE = "unreadable", "its call could not be read"
    TOO_LARGE = "too_large", "it was over 2 MB"
    TOO_DEEP = "too_deep", "it was nested more than 64 levels deep"
    DEGENERATE = "degenerate", "it kept repeating itself"
    PLAIN_TEXT = "plain_text", "it was plain text, not a call"
    UNFINISHED = "unfinished_text", "it was plain text that seemed unfinished"
    ECHO = "echo", "it only repeated an earlier message"
    OWN_RESULT = "own_result", "it was a tool's result, not a call"
    NO_KEY = "value_without_key", "a value in it had no key"
    UNKNOWN_TOOL = "unknown_tool", "its tool does not exist"
    BAD_ARGUMENT = "bad_argument", "an argument did not fit the tool"
    SUSPECT = "suspect_content", "its content looked damaged"
    RISKY_EDIT = "risky_edit", "its edit might damage a file"


CUT_SHORT = (Cause.CUT_OFF, Cause.FILTERED)
"""After these refusals only the start of the call is known."""


class Fault(Described):
    """What exactly is wrong with a reply. Its name is also that of a prompt, and its phrase has slots."""

    SWALLOWED_PATH = "swallowed_path", "a path in {argument} seems to have lost its backslashes"
    SWALLOWED_ESCAPE = "swallowed_escape", "{argument} seems to have lost a backslash"
    OMISSION = "omission", "a comment in {argument} stands for the rest of the file"
    TRUNCATED = "truncated", "{argument} has a truncation marker"
    ESCAPED_TWICE = "escaped_twice", "the line breaks in {argument} are escaped twice"
    NUMBERED = "numbered_lines", "{argument} seems to hold the editor's line numbers"
    PLACEHOLDER = "placeholder", "a remark in {argument} stands for lines that were not written"
    OWN_TAGS = "own_tags", "{argument} ends in the tags of a call"
    ENTITIES = "html_entities", "the command in {argument} has HTML entities"
    EMPTY_OLD_TEXT = "empty_old_text", "{argument} is empty"
    DROPS_UNSEEN = "drops_unseen", "it would drop {unseen} lines of {argument} that the model has not seen"
    DROPS_MOST = "drops_most", "it would leave {left} of the {lines} lines of {argument}"
    REPLACES_UNREAD = "replaces_unread", "it would replace {argument}, whose {size} bytes the model has not read"
    ONLY_THE_REST = "only_the_rest", "it may be only the rest of {argument}, whose write was cut off"
    HALF_CHARACTER = "half_character", "{argument} holds half of a character, which cannot be written"
    BREAKS_SYNTAX = "breaks_syntax", "{argument} would not parse at line {line}"
    SIMILAR_NAME = "similar_name", "it would create {argument} beside {other}, which it resembles"
    RELATIVE_PATH = "relative_path", "{argument} would not be in the terminal's folder"
    PAST_THE_END = "past_the_end", "it edits lines past the end of {argument}, which has {lines}"
    MISSING_INCLUDE = "missing_include", "{argument} includes a file that cannot be read"
    WRAPPED_VALUE = "wrapped_value", "{argument} is wrapped in Markdown, quotes or the model's own tokens"
    OPEN_VALUE = "open_value", "nothing closes its last value, so it may have been cut off"
    CALL_TAIL = "call_tail", "it was only the end of a call"
    IGNORED = "ignored_argument", "{tool} would ignore {argument}"
    IGNORED_IN_WRITE = "ignored_in_write", "a write would ignore {argument} and replace the whole file"
    IGNORED_IN_PATCH = "ignored_in_patch", "a patch would ignore {argument}"
    ANNOUNCED = "announced", "it may only announce a step, and made no call"
    DEBRIS = "debris", "it holds only scraps of markup"
    NO_CALL = "no_call", "it is plain text, and the task may not be done"
    BROKE_OFF = "broke_off", "the answer seems to break off"
    NOT_CONTINUED = "not_continued", "it was cut off, and what followed did not go on from the cut"
    UNKNOWN_TOOL = "unknown_tool", "there is no tool {tool}"
    MISSING = "missing_argument", "{tool} needs {argument}"
    WRONG_TYPE = "wrong_type", "{argument} of {tool} is not of type {expected}"
    NOT_OFFERED = "not_offered", "{tool} has no such {argument}"
    AGAINST_SCHEMA = "against_schema", "{argument} does not fit the schema of {tool}"


@dataclass(frozen=True)
class Detail:
    fault: Fault
    values: dict[str, str]
    example: "Call | None" = None
    """A call that would have been right."""
    is_sure: bool = True
    """Whether the fault is certain. If it is not, the tool may take the call after all."""
    path: str = ""
    """The file that the call edits. A question about an edit is remembered by its file, and not by its text."""

    def labelled(self, label: Callable[[str], str]) -> dict[str, str]:
        """Returns the values for the fault's phrase, with `label` applied to the names of the tool and the argument."""
        return {key: label(text) if key in ("tool", "argument", "other") else text for key, text in self.values.items()}


@dataclass(frozen=True)
class Call:
    name: str
    args: dict[str, Any]
    notes: dict[str, Any] = field(default_factory=dict)
    """Thoughts, headline and whatever else the envelope held that no tool sees."""
    fixes: frozenset[Fix] = frozenset()
    dialect: str = ""

    def to_json(self, indent: int | None = None, minify: bool = False) -> str:
        envelope = {**self.notes, "tool_name": self.name, "tool_args": self.args}
        return dump_json(envelope, indent, minify)


@dataclass(frozen=True)
class Answer:
    text: str
    is_cut_off: bool = False


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    markup: bool = False
    """The reply held call markup that a model would copy if it saw it in history."""
    call: Call | None = field(default=None, compare=False, repr=False)
    """The call that was read and held back."""
    detail: Detail | None = field(default=None, compare=False)
    more: tuple["Refusal", ...] = field(default=(), compare=False, repr=False)
    """The further faults that were found in the call. One question names them all."""

    @property
    def all(self) -> tuple["Refusal", ...]:
        return (self, *self.more)

    @property
    def fact(self) -> str:
        """Returns a hash of what the model is told, which stays the same if it sends an edit in other words."""
        detail, call = self.detail, self.call
        if detail is None:
            return ""
        subject = posixpath.normpath(detail.path) if detail.path else call and [call.name, call.args]
        argument = detail.values.get("argument") if self.cause in (Cause.BAD_ARGUMENT, Cause.NO_ARGUMENTS) else ""
        return fingerprint(subject, detail.fault, argument, detail.values.get("message"))

    @property
    def fault(self) -> Fault | None:
        return self.detail.fault if self.detail else None

    @property
    def asks_once(self) -> bool:
        """Tells whether the refusal is only a question: if the model sends the same call again, it runs."""
        return self.detail is not None and (self.cause in _ASKED_ONCE or not self.detail.is_sure)


_ASKED_ONCE = (Cause.SUSPECT, Cause.RISKY_EDIT, Cause.BACKSLASH)
Verdict = Call | Answer | Refusal


class Misread(Exception):
    """Raised by any reader that cannot vouch for its reading."""

    def __init__(self, cause: Cause, detail: Detail | None = None, call: Call | None = None) -> None:
        super().__init__(cause.phrase)
        self.cause, self.detail, self.call = cause, detail, call


def dump_json(value: Any, indent: int | None = None, minify: bool = False) -> str:
    """Returns JSON that the host's parser reads back identically.

    Characters beyond ASCII are not escaped, since that parser would split an escaped emoji.
    """
    if minify:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    else:
        text = json.dumps(value, ensure_ascii=False, indent=indent)
    return encodable(text)


def fingerprint(*values: Any) -> str:
    """Returns a short hash of JSON values."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def encodable(text: str) -> str:
    """Escapes lone surrogates, which no file or socket would take."""
    return text if text.isascii() else _SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", text)


def join_surrogates(text: str) -> str:
    """Joins each pair of surrogates into the one character that it stands for."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def outcome(verdict: Verdict) -> str:
    """Returns the one of `OUTCOMES` under which the verdict is counted."""
    if isinstance(verdict, Call):
        return "repaired" if verdict.fixes else "clean"
    return "answered" if isinstance(verdict, Answer) else "refused"


def reasons(verdict: Verdict) -> list[Described]:
    """Returns the fixes that a call needed, or the cause of a refusal."""
    if isinstance(verdict, Call):
        return [fix for fix in Fix if fix in verdict.fixes] if verdict.fixes else []
    return [verdict.cause] if isinstance(verdict, Refusal) else []


def with_texts(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """Returns a copy of a JSON value. `change` gets each string in it, and the nearest key above that string."""
    if isinstance(value, dict):
        return {name: with_texts(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change, key) for item in value]
    return change(value, key) if isinstance(value, str) else value
