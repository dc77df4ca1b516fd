"""Tell whether a call would do what the user has denied, however it is written this time."""

import itertools
import posixpath
import re
from typing import Any

from ..verdict import Call
from . import stock, suspects

_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_HOW_IT_IS_SHOWN = ("session", "reset", "open_in_canvas", "timeout")
_ONLY_PREPARES = ("cd", "ls", "pwd", "echo", "export", "source", "import", "from")


def covers(denied: Call, call: Call) -> bool:
    """Tells whether the user's denial of one call also applies to another.

    Each call inside a `parallel` batch, on either side, is compared with each of the other side's.
    """
    pairs = itertools.product(suspects.single_calls(denied), suspects.single_calls(call))
    return any(_does_the_same(Call(*one), Call(*other)) for one, other in pairs)


def _does_the_same(denied: Call, call: Call) -> bool:
    if statements := _statements(denied):
        main = {words for words in statements if words[0] not in _ONLY_PREPARES or ">" in "".join(words)}
        others = _statements(call)
        is_shell = denied.args.get("runtime") not in ("python", "nodejs")
        # Any one command of a denied script may be the one that the user minded. A line of a program is no command.
        return not main.isdisjoint(others) if main and is_shell else statements <= others
    one, other = _essentials(denied), _essentials(call)
    return denied.name.partition(":")[0] == call.name.partition(":")[0] and one.items() <= other.items()


def _statements(call: Call) -> set[tuple[str, ...]]:
    """Splits the call's code into commands, each as its words without quotes or `sudo`."""
    parts = _SEPARATOR.split(re.sub(r"""["']|\bsudo """, "", suspects.commands(call)))
    return {tuple(word.rstrip("/") for word in part.split()) for part in parts if part.strip()}


def _essentials(call: Call) -> dict[str, Any]:
    """Returns the arguments that decide what the call does, with white space and paths normalised."""
    found = {key: " ".join(str(value).split()) for key, value in call.args.items() if value}
    if action := stock.editor_action(call.name, call.args):
        found |= {"action": action, "path": posixpath.normpath(found.get("path", ""))}
    return {key: value for key, value in found.items() if key not in _HOW_IT_IS_SHOWN}
