"""Tell whether a call would do what the user has denied, however it is written this time."""

import itertools
import posixpath
import re
from dataclasses import dataclass

from ..replies.calls import destruction
from ..verdict import Call
from . import suspects

_NO_EFFECT = re.compile(r"""["']|\\\n|(?<!\S)#[^\n"']{0,200}+$|\d?>&\d|[\d&]?> ?/dev/null""", re.M)
"""Matches what does not change which command runs: quotes, continued lines, comments and discarded output."""
_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_PROGRAM = re.compile(r"(?:\A|\|)[\s({]*+(?>(?:sudo|nohup|then|do|else|\w*sh -c|\w++=\S*+)\s++)*+([^\s|()]*+)")
_WORD = re.compile(r"[^\s|&(){}]++")
_SHORT_FLAGS = re.compile(r"-[a-zA-Z]++")
_ONLY_PREPARES = ("cd", "ls", "pwd", "echo", "export", "source", "set", "for", "done", "if", "fi")
_HOW_IT_IS_SHOWN = ("session", "reset", "open_in_canvas", "timeout")


@dataclass(frozen=True)
class _Command:
    """One statement of a script, in a form in which the order and the layout of its words do not count."""

    text: str
    programs: frozenset[str]
    words: frozenset[str]

    def is_part_of(self, other: "_Command") -> bool:
        return self.programs <= other.programs and self.words <= other.words


def covers(denied: Call, call: Call) -> bool:
    """Tells whether the user's denial of one call also applies to another.

    Each call inside a `parallel` batch, on either side, is compared with each of the other side's.
    """
    pairs = itertools.product(suspects.single_calls(denied), suspects.single_calls(call))
    return any(_does_the_same(Call(*one), Call(*other)) for one, other in pairs)


def _does_the_same(denied: Call, call: Call) -> bool:
    if commands := _commands(denied):
        others = _commands(call)
        again = [each for each in commands if any(map(each.is_part_of, others))]
        is_shell = denied.args.get("runtime") not in ("python", "nodejs") and "<<" not in suspects.commands(denied)
        return again == commands or any(_may_be_what_was_denied(each, is_shell) for each in again)
    one, other = _essentials(denied), _essentials(call)
    # An argument more or less, such as a threshold or an encoding, does not make it another call.
    return one <= other or other <= one


def _may_be_what_was_denied(command: _Command, is_shell: bool) -> bool:
    """Tells whether this command alone may be why the user denied the script.

    In a shell, that is any command that does something. A line of a program or a here-document must destroy.
    """
    acts = not command.programs.issubset(_ONLY_PREPARES) or ">" in command.text
    return (is_shell and acts) or destruction.in_text(command.text)


def _commands(call: Call) -> list[_Command]:
    """Splits the call's code into its statements."""
    commands = []
    for text in _SEPARATOR.split(_NO_EFFECT.sub("", suspects.commands(call))):
        programs = frozenset(map(posixpath.basename, filter(None, _PROGRAM.findall(text))))
        words = frozenset(part for word in _WORD.findall(_PROGRAM.sub(" ", text)) for part in _spelt_out(word))
        if programs:
            commands.append(_Command(text, programs, words))
    return commands


def _spelt_out(word: str) -> list[str]:
    """Returns `-rf` as `-r` and `-f`, and a path in its plainest form."""
    return [f"-{letter}" for letter in word[1:]] if _SHORT_FLAGS.fullmatch(word) else [posixpath.normpath(word)]


def _essentials(call: Call) -> set[tuple[str, str]]:
    """Returns the tool, its action and the arguments that decide what it does, with white space and paths tidied."""
    tool, _, action = call.name.partition(":")
    args = {key: " ".join(str(value).split()) for key, value in call.args.items() if value}
    # The host takes the action from any of these three places.
    args["action"] = (args.get("action") or action or args.pop("method", "")).lower()
    if "path" in args:
        args["path"] = posixpath.normpath(args["path"])
    return {("", tool), *((key, value) for key, value in args.items() if key not in _HOW_IT_IS_SHOWN)}
