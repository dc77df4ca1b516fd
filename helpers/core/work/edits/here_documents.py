"""Find the files that a shell command writes with a plain here-document, such as `cat > a.py <<'EOF'`."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?>[ \t\r]|\\\n)++ | \#[^\n]*+
      | (?P<redirect>[\d&]?(?:<<[<-]?|>[>&|]?|<))
      | (?P<separator>&&|\|\||[\n|&;()])
      | (?P<word>(?>'[^']*+'|"(?>\\.|[^"\\])*+"|\\.|\$\(\([^\n'"\\]{0,200}?\)\)|[^ \t\r\n'"\\<>|&;()])++)""",
    re.X | re.S,
)
_EXPANDED_IN_BODY = re.compile(r"[$`]|\\[\\\n]")
_EXPANDED_IN_PATH = re.compile(r"[$`*?{]|\A['\"\\]~")
_CHANGES_FOLDER = {"cd", "pushd", "popd"}


@dataclass(frozen=True)
class Write:
    path: str
    """Absolute, or under `~/`, if the command shows where the file is."""
    appends: bool
    body: str | None
    """The text of the here-document. None if the file gets another program's output."""
    is_literal: bool
    """Whether the file gets the body just as it stands, with no variable for the shell to fill in."""

    @property
    def is_located(self) -> bool:
        return self.path.startswith(("/", "~/"))


@dataclass
class _Command:
    """One program with its arguments, which still have their quotes."""

    after: str = ""
    """The separator before it, such as `&&` or `|`."""
    words: list[str] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    is_literal: bool = False


def writes(code: str) -> Iterator[Write]:
    """Yields each write to a file in order, including those by other programs, such as `echo ] >> a.json`."""
    folder, outer_folders, source = "", [], _Command()
    for command in _commands(code):
        if command.after == "(":
            outer_folders.append(folder)
        elif command.after == ")":
            folder = outer_folders.pop() if outer_folders else ""
        program, *arguments = (command.words[1:] if command.words[:1] == ["sudo"] else command.words) or [""]
        # What follows `||` runs only if something else has failed.
        program = "" if command.after == "||" else posixpath.basename(program)
        if _CHANGES_FOLDER.intersection(command.words):
            folder = _path(folder, arguments[0]) if program in ("cd", "pushd") and len(arguments) == 1 else ""
        if command.body is not None or command.after != "|":
            source = command
        # Only `tee` and a bare `cat` pass their input on unchanged.
        if program != "tee" and (program != "cat" or set(arguments) - {"-"}):
            source = _Command()
        files = [word for word in arguments if not word.startswith("-")] if program == "tee" else []
        targets = [(word, "-a" in arguments or "--append" in arguments) for word in files]
        targets += [(word, sign == ">>") for sign, word in command.redirects.items() if sign in (">", ">>", ">|")]
        for word, appends in targets:
            yield Write(_path(folder, word), appends, source.body, source.is_literal)


def _path(folder: str, word: str) -> str:
    """Returns the path that the word names in the folder. One that only the shell can work out stays relative."""
    path = _unquoted(word)
    if _EXPANDED_IN_PATH.search(word) or path == "-":
        return f"./{path}"
    return posixpath.join("" if path.startswith("~") else folder, path.removeprefix("./"))


def _unquoted(word: str) -> str:
    return "".join(shlex.split(word))


def _commands(code: str) -> list[_Command]:
    """Splits the code as a shell would, up to the first quote or here-document that is never closed."""
    commands, position, redirect = [_Command()], 0, ""
    # A body begins on the line after its command, so each command waits here with its operator and its mark.
    unread: list[tuple[_Command, str, str]] = []
    while token := _TOKEN.match(code, position):
        position = token.end()
        if token["redirect"]:
            redirect = token["redirect"].removeprefix("1")
        elif token["word"]:
            if redirect in ("<<", "<<-"):
                unread.append((commands[-1], redirect, token["word"]))
            elif redirect:
                commands[-1].redirects[redirect] = token["word"]
            else:
                commands[-1].words.append(token["word"])
            redirect = ""
        elif token["separator"]:
            commands.append(_Command(token["separator"]))
        while unread and token[0] == "\n":
            position = _read_body(code, position, *unread.pop(0))
    return commands


def _read_body(code: str, start: int, command: _Command, redirect: str, word: str) -> int:
    """Gives the command its here-document, which begins at `start`, and returns where the code goes on."""
    mark, tabs = _unquoted(word), r"\t*" if redirect == "<<-" else ""
    if not (end := re.compile(rf"^{tabs}{re.escape(mark)}$", re.M).search(code, start)):
        return len(code)
    command.body = re.sub(rf"(?m)^{tabs}", "", code[start : end.start()])
    command.is_literal = mark != word or not _EXPANDED_IN_BODY.search(command.body)
    return end.end() + 1
