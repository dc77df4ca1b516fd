"""Check the syntax of a file's text with the parsers that this machine has. The text is never run."""

import functools
import json
import re
import shutil
import subprocess
import symtable
import tomllib
import warnings
from collections.abc import Callable
from pathlib import PurePath
from xml.parsers import expat

import yaml

from ..core.verdict import MAX_DEPTH
from ..core.work.edits.workspace import ParseError

_SECONDS = 2
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_MESSAGE = 200
_FILE_NAME = "<edit>"
_UNINDENTED_JUMP = re.compile(r"\n(?:return|break|continue)\b")
_TEMPLATE_MARK = re.compile(r"(?<!\$)\{\{.{0,200}?\}\}|\{%|<%|\{#.{0,200}?#\}")
"""Matches a mark that is filled in before the file is parsed. GitHub's `${{ x }}` is filled in afterwards."""
_OTHER_LANGUAGE = re.compile(
    r"""^[ \t]*+(?:-[ ])?(?:\{%|<%|\{\{[-~ ]*+[\w.$\#/(])    # a line of a template
      | \{\{-?[ ]?(?:\.Values|\.Release|include[ ]|template[ ])  # Helm
      | @flow\b | ^(?:(?:import|export)[ ]type|declare)[ ]\S     # JavaScript with types
      | \A\#!.*\b(?:zsh|fish|t?csh|python2)""",
    re.X | re.M,
)
_LOOSE_JSON = re.compile(
    r"""(?:^|/)(?:\.[a-z]+/[^/]*|\.devcontainer/.*|[tj]sconfig[^/]*|\.[^/]*|deno|devcontainer|tslint|typedoc|turbo|rush
        |api-extractor|appsettings[^/]*|settings|launch|keybindings|cspell|[^/]*language-configuration)\.json\Z""",
    re.X,
)
"""Matches the JSON files whose programs allow comments and trailing commas."""
_JSON_COMMENT = re.compile(r'("(?>[^"\\\n]|\\.)*+"?)|//.*+|/\*(?s:.*?)(?:\*/|\Z)')
_TRAILING_COMMA = re.compile(r'("(?>[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')

# Python would print its remarks on the text, such as an invalid escape, into the host's log.
warnings.filterwarnings("ignore", module=_FILE_NAME)


def can_parse(path: str) -> bool:
    suffix = PurePath(path).suffix.lower()
    return suffix in _PARSERS and (suffix not in _PROGRAMS or _installed(_PROGRAMS[suffix]) is not None)


def parse(path: str, text: str) -> ParseError | None:
    """Returns the first error. A text that the parser cannot cope with, such as a very deep one, has none."""
    # To a shell and to JavaScript, a fence is a row of valid backquotes.
    if text.lstrip().startswith("```"):
        return ParseError("a Markdown code fence", 1)
    text = text.removeprefix("\ufeff")
    try:
        error = _PARSERS[PurePath(path).suffix.lower()](_without_extras(text) if _LOOSE_JSON.search(path) else text)
    except (RecursionError, MemoryError, ValueError, OSError, subprocess.TimeoutExpired):
        return None
    if error is None:
        return None
    return ParseError(" ".join(error.message.split())[:_MAX_MESSAGE], error.line, not _is_other_language(text, error))


def _is_other_language(text: str, error: ParseError) -> bool:
    """Tells whether the parser has stumbled over a template's marks, or over a language with the same suffix."""
    line = "".join(text.split("\n")[error.line - 1 : error.line])
    is_jsx = error.message == "Unexpected token '<'" and not line.lstrip().startswith(("</", "<<", "<parameter"))
    return is_jsx or bool(_TEMPLATE_MARK.search(line) or _OTHER_LANGUAGE.search(text))


def _without_extras(text: str) -> str:
    """Removes the comments and trailing commas from JSON, and keeps its line breaks."""
    text = _JSON_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return _TRAILING_COMMA.sub(lambda found: found[1] or "", text)


def _python(text: str) -> ParseError | None:
    try:
        # This parses as `ast.parse` does, in half the time, since it builds no tree of objects.
        symtable.symtable(text, _FILE_NAME, "exec")
        # Only the compiler, which is slower, notices a `return` that has slipped out of its function.
        if _UNINDENTED_JUMP.search(text):
            compile(text, _FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return ParseError(error.msg, error.lineno or 1)
    return None


def _json(text: str) -> ParseError | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return ParseError(error.msg, error.lineno)
    return None


def _yaml(text: str) -> ParseError | None:
    try:
        depth = 0
        for event in yaml.parse(text, _YAML_LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # The parser's time grows with the square of the depth.
            if depth > MAX_DEPTH:
                break
    except yaml.MarkedYAMLError as error:
        return ParseError(str(error.problem), error.problem_mark.line + 1 if error.problem_mark else 1)
    except yaml.YAMLError:
        return ParseError("a character that YAML does not allow", 1)
    return None


def _toml(text: str) -> ParseError | None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return ParseError(str(error).partition(" (at ")[0], _line(r"at line (\d+)", str(error), text))
    return None


def _xml(text: str) -> ParseError | None:
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        return ParseError(expat.ErrorString(error.code), error.lineno)
    return None


def _shell(text: str) -> ParseError | None:
    complaint = _complaint(text, "bash", "-O", "extglob", "-n")
    found = re.search(r"line (\d+): (?!warning)(.*)", complaint)
    return ParseError(found[2], int(found[1])) if found else None


def _javascript(text: str) -> ParseError | None:
    """Accepts a module and a classic script alike, since the name of a `.js` file does not say which it is."""
    complaint = _complaint(text, "node", "--check", "--input-type=module")
    found = re.search(r"^SyntaxError: (.*)", complaint, re.M)
    if not found or not _complaint(text, "node", "--check", "--input-type=commonjs"):
        return None
    return ParseError(found[1], _line(r"\]:(\d+)", complaint, text))


def _complaint(text: str, program: str, *options: str) -> str:
    """Runs a program that only checks. It gets no environment, from which it could load code of its own."""
    command = [str(_installed(program)), *options]
    done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=_SECONDS, env={}, check=False)
    return done.stderr.decode(errors="replace") if done.returncode else ""


def _line(pattern: str, complaint: str, text: str) -> int:
    """Returns the line that the complaint names, or else the last line of the text."""
    found = re.search(pattern, complaint)
    return int(found[1]) if found else text.count("\n") + 1


@functools.cache
def _installed(program: str) -> str | None:
    return shutil.which(program)


_PROGRAMS = {".sh": "bash", ".bash": "bash", ".js": "node", ".mjs": "node", ".cjs": "node"}
_PARSERS: dict[str, Callable[[str], ParseError | None]] = {
    ".py": _python,
    ".json": _json,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".toml": _toml,
    ".xml": _xml,
    ".svg": _xml,
    **{suffix: _shell if program == "bash" else _javascript for suffix, program in _PROGRAMS.items()},
}
