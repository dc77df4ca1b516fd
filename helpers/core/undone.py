"""Keep track of the work that a turn has tried and not done, in a chat and in an audit."""

import difflib
import posixpath
import re
from dataclasses import dataclass, field

from .calls import batches, stock, suspects
from .loops import call_kinds, results
from .verdict import Call

_EDIT_ERROR = re.compile(r"error (?:patching|writing) .*?: (.+)")
_MAX_WORDS = 100


@dataclass(frozen=True)
class Undone:
    call: Call
    """As much as is known of it. A call that could not be read has no arguments, and perhaps no name."""
    how: str
    """One of `not_run`, `swallowed` and `failed`. It is also the end of its prompt's name."""
    why: str = ""

    @property
    def path(self) -> str:
        is_edit = stock.editor_action(self.call.name, self.call.args) in ("write", "patch")
        return str(self.call.args.get("path") or "") if is_edit else ""


@dataclass
class UndoneWork:
    items: list[Undone] = field(default_factory=list)

    @property
    def swallowed(self) -> list[Undone]:
        return [each for each in self.items if each.how == "swallowed"]

    def not_run(self, call: Call, why: str) -> None:
        """Notes a call that was refused, blocked or cut off."""
        for name, args in suspects.single_calls(call):
            if name != stock.RESPONSE:
                self._add(Undone(Call(name, args), "not_run", why))

    def ran(self, call: Call, result: str, raised: bool = False) -> None:
        """Notes a call that has reached its tool. It may have been swallowed, have failed, or make other work good."""
        for job in batches.finished_jobs(call.name, call.args, result):
            self.ran(Call(job.tool, job.args), job.result, job.raised)
        failure = _EDIT_ERROR.match(result)
        edit = Undone(call, "failed", failure[1] if failure else result.strip().partition("\n")[0])
        if results.says_terminal_busy(call.args, result):
            self._add(Undone(call, "swallowed"))
        elif edit.path and (failure or raised):
            self._add(edit)
        elif call.name != stock.RESPONSE:
            self.items = [each for each in self.items if not _makes_good(call, each)]

    def _add(self, undone: Undone) -> None:
        """Keeps only the latest try at each piece of work."""
        self.items = [*(each for each in self.items if not _makes_good(undone.call, each)), undone]


def _makes_good(call: Call, undone: Undone) -> bool:
    """Tells whether the call does what the undone one was to do, as far as the two calls show that."""
    command = suspects.commands(call)
    if undone.path:
        name = posixpath.basename(undone.path)
        edits_it = posixpath.basename(Undone(call, "").path) == name
        return edits_it or (name in command and call_kinds.may_change_files(command))
    if undone.how == "swallowed":
        return _is_alike(suspects.commands(undone.call), command)
    # The model was told that the call had not run. If it then works on, that is its answer to the refusal.
    known_tool = undone.call.name.partition(":")[0] in (*stock.TERMINALS, *stock.EDITORS)
    return not known_tool or stock.changes_nothing(undone.call) or not stock.changes_nothing(call)


def _is_alike(earlier: str, later: str) -> bool:
    """Tells whether most words of the earlier command come again in the later one, in their order."""
    one, other = earlier.split()[:_MAX_WORDS], later.split()[: 2 * _MAX_WORDS]
    shared = sum(block.size for block in difflib.SequenceMatcher(None, one, other, False).get_matching_blocks())
    return 2 * shared > len(one)
