"""Keep track of the work that a turn has tried and not done, in a chat and in an audit."""

import difflib
import posixpath
import re
from dataclasses import dataclass, field, replace

from ..loops import call_kinds, results
from ..verdict import Call
from . import batches, copies, stock, suspects
from .edits import here_documents
from .edits.workspace import Workspace

_MAX_WORDS = 100
_CHANGE_OF_FOLDER = re.compile(r"\bcd \S+\s*(?:&&|;|\n)")
_NO_FILES = Workspace()


@dataclass(frozen=True)
class Undone:
    call: Call
    """As much as is known of it. A call that could not be read has no arguments, and perhaps no name."""
    how: str
    """One of `not_run`, `swallowed` and `failed`. It is also the end of its prompt's name."""
    why: str = ""
    version: str | None = None
    """The version of the file that it was to edit, if that file is here."""
    needs_only_waiting: bool = False
    """Whether the swallowed command only waited for the terminal's job, or was that job's own command again."""

    @property
    def path(self) -> str:
        return _edited_path(self.call)


@dataclass
class UndoneWork:
    items: list[Undone] = field(default_factory=list)
    last_done: Call | None = None
    """The latest call that ran and did more than look."""

    @property
    def swallowed(self) -> list[Undone]:
        return [each for each in self.items if each.how == "swallowed"]

    def not_run(self, call: Call, why: str, files: Workspace = _NO_FILES) -> None:
        """Notes a call that was refused, blocked or cut off."""
        calls = [Call(name, args) for name, args in suspects.single_calls(call) if name != stock.RESPONSE]
        self._add([Undone(each, "not_run", why) for each in calls], files)

    def ran(self, call: Call, result: str, raised: bool = False, files: Workspace = _NO_FILES) -> None:
        """Notes a call that has reached its tool. It may have been swallowed, have failed, or make other work good."""
        # Whatever has written to a file since, be it a script or a subordinate, has taken the place of its edit.
        self.items = [each for each in self.items if not each.path or files.version(each.path) == each.version]
        is_repeat = self.last_done is not None and _is_same_work(self.last_done, call)
        failure = result.strip().partition("\n")[0] if raised else results.edit_failure(result)
        if jobs := batches.finished_jobs(call.name, call.args, result):
            for job in jobs:
                self.ran(Call(job.tool, job.args), job.result, job.raised, files)
        elif call.name == stock.RESPONSE:
            # A call that the answer itself shows was only quoted, and never meant to run.
            answer = [str(stock.answer_of(call))]
            self.items = [
                each for each in self.items if each.how != "not_run" or not copies.stands_in(each.call, answer)
            ]
        elif results.says_terminal_busy(call.args, result):
            self._add([Undone(call, "swallowed", needs_only_waiting=_only_waits(call) or is_repeat)], files)
        elif _edited_path(call) and failure:
            # A patch that has just been applied cannot be applied again, but its work is done.
            self._add([] if is_repeat else [Undone(call, "failed", failure)], files)
        else:
            self.items = [each for each in self.items if not _makes_good(call, each)]
            if not call_kinds.only_looks(call.name, call.args):
                self.last_done = None if raised else call

    def _add(self, tries: list[Undone], files: Workspace) -> None:
        """Adds the tries in the place of earlier ones at the same work."""
        kept = [each for each in self.items if not any(_makes_good(new.call, each) for new in tries)]
        self.items = kept + [replace(new, version=files.version(new.path)) if new.path else new for new in tries]


def _edited_path(call: Call) -> str:
    is_edit = stock.editor_action(call.name, call.args) in ("write", "patch")
    return str(call.args.get("path") or "") if is_edit else ""


def _only_waits(call: Call) -> bool:
    """Tells whether the command is empty, sleeps, or looks at a log or a status to see how a job is doing."""
    is_poll = call_kinds.is_poll(call.name, call.args) or call_kinds.reads_log_or_status(call.name, call.args)
    return is_poll or not suspects.commands(call)


def _is_same_work(one: Call, other: Call) -> bool:
    return one.name == other.name and (suspects.commands(one) or one.args) == (suspects.commands(other) or other.args)


def _makes_good(call: Call, undone: Undone) -> bool:
    """Tells whether the call does what the undone one was to do, as far as the two calls show that."""
    if undone.path:
        return _edits_the_file(call, undone)
    if undone.how == "swallowed":
        return _runs_the_command(call, undone)
    # The model was told that the call had not run. If it then works on, that is its answer to the refusal.
    known_tool = undone.call.name.partition(":")[0] in (*stock.TERMINALS, *stock.EDITORS)
    return not known_tool or stock.changes_nothing(undone.call) or not stock.changes_nothing(call)


def _edits_the_file(call: Call, undone: Undone) -> bool:
    path, name, command = _edited_path(call), posixpath.basename(undone.path), suspects.commands(call)
    if undone.version is not None:
        return path == undone.path
    # The file is on another machine, or its path was the mistake.
    is_same_edit = call.args | {"path": undone.path} == undone.call.args
    return (
        is_same_edit or posixpath.basename(path) == name or (name in command and call_kinds.may_change_files(command))
    )


def _runs_the_command(call: Call, undone: Undone) -> bool:
    if undone.needs_only_waiting:
        return call.name == undone.call.name or _only_waits(undone.call)
    command = suspects.commands(undone.call)
    if stock.editor_action(call.name, call.args) == "read":
        is_named = posixpath.basename(str(call.args.get("path"))) in _words(command)
        return is_named and call_kinds.only_looks(undone.call.name, undone.call.args)
    if path := _edited_path(call):
        written = {posixpath.basename(each.path) for each in here_documents.writes(command) if each.body is not None}
        return posixpath.basename(path) in written
    return _is_alike(command, suspects.commands(call))


def _is_alike(earlier: str, later: str) -> bool:
    """Tells whether most words of the earlier command come again in the later one, in their order."""
    one, other = _words(earlier)[:_MAX_WORDS], _words(later)[: 2 * _MAX_WORDS]
    shared = sum(block.size for block in difflib.SequenceMatcher(None, one, other, False).get_matching_blocks())
    return 2 * shared > len(one)


def _words(command: str) -> list[str]:
    """Lists the words without the folders, which another session may name in another way."""
    return [posixpath.basename(word.rstrip("/")) for word in _CHANGE_OF_FOLDER.sub("", command).split()]
