"""Split a shell script into its simple commands. This is the only place that reads shell syntax."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(
    r"""(?>[ \t\r]|\\\n)++ | \#[^\n]*+
      | (?P<redirect>[\d&]?(?:<<[<-]?|>[>&|]?|<))
      | (?P<separator>&&|\|\||[\n|&;()])
      | (?P<word>(?>'[^']*+'|"(?>\\.|[^"\\])*+"|\\.|\$\(\([^\n'"\\]{0,200}?\)\)|[^ \t\r\n'"\\<>|&;()])++)""",
    re.X | re.S,
)
_LITERAL_TEXT = re.compile(r"""'[^']*+'|\\.|("(?>\\.|[^"\\])*+")""", re.S)
_SUBSTITUTION = re.compile(r"`|\$\((?!\()")
_EXPANDED_IN_BODY = re.compile(r"[$`]|\\[\\\n]")
_EXPANDED_IN_PATH = re.compile(r"[$`*?{]|\A['\"\\]~")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}
_WRAPPERS = {"sudo": 1, "time": 1, "nohup": 1, "env": 1, "command": 1, "exec": 1, "nice": 1, "timeout": 2}
"""The programs that only run another, each with the number of words that come before that other."""
_SAVES_TO = {"curl": re.compile(r"-[a-zA-Z]*o|--output"), "wget": re.compile(r"-[a-zA-Z]*O|--output-document")}
_NO_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr")


@dataclass(frozen=True)
class Write:
    path: str
    """It begins with `./` if only the shell can work it out. Any other relative path starts where the script does."""
    appends: bool
    body: str | None
    """The text of the here-document. None if the file gets another program's output."""
    is_literal: bool
    """Whether the file gets the body just as it stands, with nothing for the shell to fill in."""

    def path_from(self, folder: str) -> str:
        """Returns the file's full path if the script starts in this folder, or "" if that cannot be known."""
        if self.path.startswith(("/", "~/")):
            return self.path
        return posixpath.join(folder, self.path) if folder and not self.path.startswith(("./", "~")) else ""


@dataclass(frozen=True)
class Command:
    """One program with its arguments."""

    words: tuple[str, ...]
    """They have no quotes, and nothing stands before the program, such as `sudo` or `LANG=C`."""
    folder: str = ""
    """The folder to which an earlier `cd` has led, written as the path of a `Write` is."""
    writes: tuple[Write, ...] = ()
    body: str | None = None
    """The text of its here-document."""
    is_understood: bool = True
    """It is not if the shell would build a part of it by running another command, or if a quote is never closed."""
    after: str = ""
    """The separator before it, such as `&&`."""

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        """Returns the arguments that are no options."""
        return [word for word in self.words[1:] if not word.startswith("-")]

    def path_of(self, word: str) -> str:
        """Returns the word as a path, in its plainest form."""
        return posixpath.normpath(posixpath.join(self.folder, word))


@dataclass
class _Parts:
    """One command as it stands in the script, with its quotes."""

    after: str = ""
    """The separator before it, such as `&&` or `|`."""
    words: list[str] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)
    body: str | None = None
    is_literal: bool = False
    is_understood: bool = True


@lru_cache(maxsize=16)
def commands(script: str) -> tuple[Command, ...]:
    """Returns the script's commands in their order. `cd /srv && sudo make` has two, and the second runs in /srv."""
    found, folder, outer_folders, source = [], "", [], _Parts()
    for parts in _split(script):
        if parts.after == "(":
            outer_folders.append(folder)
        elif parts.after == ")":
            folder = outer_folders.pop() if outer_folders else "."
        words = _from_program(parts.words)
        program = posixpath.basename(_unquoted(words[0])) if words else ""
        if parts.body is not None or parts.after != "|":
            source = parts
        # Only `tee` and a bare `cat` pass their input on unchanged. What follows `||` may never run.
        if parts.after == "||" or (program != "tee" and (program != "cat" or set(words[1:]) - {"-"})):
            source = _Parts()
        writes = tuple(
            Write(_path(folder, word), appends, source.body, source.is_literal)
            for word, appends in _targets(program, words[1:], parts.redirects)
        )
        if words or writes or not parts.is_understood:
            plain = tuple(map(_unquoted, words))
            found.append(Command(plain, folder, writes, parts.body, parts.is_understood, parts.after))
        if program in ("cd", "pushd", "popd"):
            is_certain = len(words) == 2 and parts.after != "||" and parts.words[0] not in _KEYWORDS - {"{"}
            folder = _path(folder, words[1]) if is_certain else "."
    return tuple(found)


def _from_program(words: list[str]) -> list[str]:
    """Returns the words from the program on. A wrapper with options stays, since only it knows where they end."""
    start = 0
    while start < len(words):
        length = _WRAPPERS.get(words[start], 0)
        if words[start] in _KEYWORDS or _ASSIGNMENT.match(words[start]):
            start += 1
        elif length and start + length < len(words) and not words[start + 1].startswith("-"):
            start += length
        else:
            break
    return words[start:]


def _targets(program: str, arguments: list[str], redirects: list[tuple[str, str]]) -> Iterator[tuple[str, bool]]:
    """Yields each file that a command writes, and whether it appends to it."""
    appends = "-a" in arguments or "--append" in arguments
    targets = [(word, appends) for word in arguments if program == "tee" and not word.startswith("-")]
    if option := _SAVES_TO.get(program):
        targets += [(word, False) for before, word in pairwise(arguments) if option.fullmatch(before) and word != "-"]
    for sign, word in redirects:
        is_descriptor = sign.endswith("&") and (word.isdigit() or word == "-")
        if ">" in sign and not is_descriptor:
            targets.append((word, ">>" in sign))
    return (target for target in targets if target[0] not in _NO_FILES)


def _path(folder: str, word: str) -> str:
    """Returns the path that the word names in the folder. One that only the shell can work out stays relative."""
    path = _unquoted(word)
    if _EXPANDED_IN_PATH.search(word) or path == "-":
        return f"./{path}"
    return posixpath.join("" if path.startswith("~") else folder, path.removeprefix("./"))


def _unquoted(word: str) -> str:
    # shlex takes quadratic time on a long word, and most words have nothing for it to do.
    if len(word) > 10_000 or not any(mark in word for mark in "'\"\\"):
        return word
    return "".join(shlex.split(word))


def _split(script: str) -> list[_Parts]:
    """Splits the script as a shell would. From a quote that is never closed, the rest is not understood."""
    found, position, redirect = [_Parts()], 0, ""
    # A body begins on the line after its command, so each command waits here with its operator and its mark.
    unread: list[tuple[_Parts, str, str]] = []
    while token := _TOKEN.match(script, position):
        position, parts = token.end(), found[-1]
        if token["redirect"]:
            redirect = token["redirect"]
        elif word := token["word"]:
            expanded = _LITERAL_TEXT.sub(r"\1", word) + script[position : position + 1]
            parts.is_understood &= not _SUBSTITUTION.search(expanded)
            if redirect in ("<<", "<<-"):
                unread.append((parts, redirect, word))
            elif redirect:
                parts.redirects.append((redirect, word))
            else:
                parts.words.append(word)
            redirect = ""
        elif token["separator"]:
            # After a redirection, a bracket opens a command that stands for a file, as in `diff <(ls a) b`.
            parts.is_understood, redirect = parts.is_understood and not redirect, ""
            found.append(_Parts(token["separator"]))
        while unread and token[0] == "\n":
            position = _read_body(script, position, *unread.pop(0))
    found[-1].is_understood &= position >= len(script)
    return found


def _read_body(script: str, start: int, parts: _Parts, redirect: str, word: str) -> int:
    """Gives the command its here-document, which begins at `start`, and returns where the script goes on."""
    mark, tabs = _unquoted(word), r"\t*" if redirect == "<<-" else ""
    end = re.compile(rf"^{tabs}{re.escape(mark)}$", re.M).search(script, start)
    parts.body = re.sub(rf"(?m)^{tabs}", "", script[start : end.start() if end else None])
    parts.is_literal = bool(end) and (mark != word or not _EXPANDED_IN_BODY.search(parts.body))
    parts.is_understood &= bool(end) and (mark != word or not _SUBSTITUTION.search(parts.body))
    return end.end() + 1 if end else len(script)
