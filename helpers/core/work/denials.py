"""Tell whether a call would do what the user has denied, however it is written this time."""

import posixpath
import re
from collections.abc import Iterator

from . import programs, shell
from .action import Action
from .shell import Command

_HOW_IT_IS_SHOWN = ("action", "method", "session", "reset", "open_in_canvas", "timeout")
_MAX_NESTING = 3


def covers(denied: Action, action: Action) -> bool:
    """Tells whether the user's denial of one call also applies to another, or to any call inside it."""
    return any(_does_the_same(one, other) for one in denied.parts for other in action.parts)


def _does_the_same(denied: Action, action: Action) -> bool:
    if denied.commands:
        # A script that only reads was denied for what it reads.
        own = list(_with_nested(denied.code))
        work = [each for each in own if programs.is_work(each)] or own
        return any(_runs(one, other) for other in _with_nested(action.code) for one in work)
    if denied.code:
        lines, others = _lines(denied.code), _lines(action.code)
        again = [line for line in lines if any(line in other for other in others)]
        return again == lines or any(map(programs.destroys, again))
    one, other = _essentials(denied), _essentials(action)
    # An argument more or less, such as a threshold or an encoding, does not make it another call.
    return (denied.tool, denied.verb) == (action.tool, action.verb) and (one <= other or other <= one)


def _with_nested(script: str, depth: int = 0) -> Iterator[Command]:
    """Yields the script's commands, and those in any text that it may run, as `bash -c` and `ssh` do."""
    for command in shell.commands(script):
        yield command
        if depth < _MAX_NESTING and not _only_prints(command):
            texts = [word.replace("`", "\n") for word in command.words if " " in word]
            for text in filter(None, [*texts, command.body]):
                yield from _with_nested(text, depth + 1)


def _only_prints(command: Command) -> bool:
    return command.is_understood and (programs.only_reads(command) or command.program in ("echo", "cat", "tee"))


def _runs(denied: Command, command: Command) -> bool:
    """Tells whether the command runs the denied program on the same things, with any options and behind any wrapper."""
    if _only_prints(denied) and denied.writes:
        return not {each.path for each in denied.writes}.isdisjoint(each.path for each in command.writes)
    names = [posixpath.basename(word).strip("`") for word in command.words]
    if denied.program not in (names[:1] if _only_prints(command) else names):
        return False
    again = Command(command.words[names.index(denied.program) :], command.folder)
    shared = [one for one in denied.operands for other in again.operands if _names(denied, one) & _names(again, other)]
    if shared and programs.destroys(" ".join(denied.words)) and programs.destroys(" ".join(again.words)):
        return True
    return len(set(shared)) == len(set(denied.operands)) or 0 < len(again.operands) <= len(shared)


def _names(command: Command, word: str) -> set[str]:
    return {posixpath.normpath(word.strip("`")), command.path_of(word)}


def _lines(code: str) -> list[str]:
    """Returns the statements of a program, without their quotes and white space."""
    return list(filter(None, re.split(r"[;\n]", re.sub(r"""["' \t]""", "", code))))


def _essentials(action: Action) -> set[tuple[str, str]]:
    """Returns the arguments that decide what the tool does, with white space and paths tidied."""
    args = {key: " ".join(str(value).split()) for key, value in action.call.args.items() if value}
    if "path" in args:
        args["path"] = posixpath.normpath(args["path"])
    return {(key, value) for key, value in args.items() if key not in _HOW_IT_IS_SHOWN}
