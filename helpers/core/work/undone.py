"""Find in a journal the work that was tried and not done. Only a fact clears it: a call that ran, or a file."""

import re
from collections.abc import Sequence

from ..verdict import CUT_SHORT, Cause
from . import copies, programs, stock
from .action import Action, is_same_file
from .edits import changes, nearest
from .edits.workspace import Workspace
from .journal import Entry, Fate
from .shell import Command

_NO_FILES = Workspace()
_ONLY_AN_ANSWER = re.compile(r"(?i)\s*(?:y|n|yes|no|q|\d+)\s*")
_DAMAGED = (Cause.SUSPECT, Cause.BACKSLASH, Cause.DEGENERATE)
"""After these refusals the call must come again with another text, so its own text cannot be looked for."""
_NOT_READ = (*CUT_SHORT, Cause.UNREADABLE)
"""After these it is not known what the call was to do, so the next run of its tool stands for it."""
_WHOLE_AND_SOUND = (Cause.INTENT, Cause.SEVERAL)
"""After these, the call must come again as it was."""


def find(calls: Sequence[Entry], files: Workspace = _NO_FILES) -> list[Entry]:
    """Returns the calls whose work is still not done. Several tries at the same work count as one."""
    found: list[Entry] = []
    for place, entry in enumerate(calls):
        if not _is_lost_work(entry) or _was_done_before(entry, calls[:place]):
            continue
        later = filter(_has_done_its_work, calls[place + 1 :])
        done = [each.action for each in later if not _may_have_skipped(each, entry.action)]
        if _is_done_by(entry, done) or _file_shows_it_done(entry, files) or _was_only_quoted(entry, calls[place:]):
            continue
        same = [each for each in found if _is_done_by(each, [entry.action])]
        # What the user decided says more than why the model's next try was refused.
        if entry.fate != Fate.REFUSED or not any(each.fate in (Fate.DENIED, Fate.BLOCKED) for each in same):
            found = [*(each for each in found if not any(each is other for other in same)), entry]
    return found


def note_file(entry: Entry, files: Workspace) -> None:
    """Notes how the file of an edit stands, which later shows whether an edit that did not happen was made good."""
    if not (path := entry.action.path) or not files.is_here(entry.action):
        return
    entry.version, old = files.version(path), changes.quoted(entry.action)[0]
    if entry.fate != Fate.RAN and old.strip() and (file := files.read(path)):
        match = nearest.find(file.text, old)
        entry.replaces = old if old in file.text else match.text if match else ""
        entry.file_lines = _hashed_lines(file.text)


def _is_lost_work(entry: Entry) -> bool:
    action = entry.action
    if _is_invented(entry) or action.tool in (stock.RESPONSE, *stock.OWN_TOOLS):
        return False
    if entry.fate == Fate.RUNNING:
        return bool(entry.job_id) and not action.only_reads
    if entry.has_run:
        return bool(action.path and entry.why)
    if entry.fate == Fate.SWALLOWED and _ONLY_AN_ANSWER.fullmatch(action.code):
        return False
    # What is left of a command that could not be read may look harmless.
    if entry.refusal and action.is_shell and (entry.refusal.cause in CUT_SHORT or not action.code):
        return True
    return any(map(programs.is_work, action.commands)) if action.commands else not action.only_reads


def _is_invented(entry: Entry) -> bool:
    refusal, name = entry.refusal, entry.action.call.name
    if refusal is None or refusal.cause != Cause.UNKNOWN_TOOL:
        return False
    # The other calls of its batch have the same refusal.
    return refusal.detail is None or refusal.detail.values["tool"] == name


def _has_done_its_work(entry: Entry) -> bool:
    """A command that ran has done what was asked of the terminal, even if it failed. An edit that failed has not."""
    return entry.has_run and not (entry.action.path and entry.why)


def _may_have_skipped(later: Entry, wanted: Action) -> bool:
    """Tells whether a later call may not have come to the wanted commands, as when `make && git push` fails."""
    ran, skips = later.action.commands, "&&" if later.fate == Fate.FAILED else "||"
    own = [place for place, each in enumerate(ran) if any(_includes(each, one) for one in wanted.commands)]
    others = (ran[place] for place in range(max(own, default=0)) if place not in own and ran[place + 1].after == skips)
    return any(programs.is_work(each) or programs.says_no_with_status_1(each) for each in others)


def _was_done_before(entry: Entry, before: Sequence[Entry]) -> bool:
    """Tells whether the call only repeats the last one that changed anything: the running job, or an applied patch."""
    action = entry.action
    changed = (each.action for each in reversed(before) if _has_done_its_work(each) and not each.action.only_reads)
    if entry.fate == Fate.SWALLOWED:
        last = next((each for each in changed if each.code and each.session == action.session), None)
        return last is not None and last.code.strip() == action.code.strip()
    last = next((each for each in changed if not each.path or each.path == action.path), None)
    return entry.fate == Fate.FAILED and last is not None and last.call.args == action.call.args


def _was_only_quoted(entry: Entry, later: Sequence[Entry]) -> bool:
    """Tells whether the model was asked if it meant the call, and put it into its answer instead."""
    answers = (str(stock.answer_of(each.action.call)) for each in later if each.action.tool == stock.RESPONSE)
    is_asked = entry.refusal is not None and entry.refusal.cause in _WHOLE_AND_SOUND
    return is_asked and bool(entry.action.call.args) and copies.stands_in(entry.action.call, answers)


def _is_done_by(entry: Entry, done: Sequence[Action]) -> bool:
    action, cause = entry.action, entry.refusal.cause if entry.refusal else None
    if action.path:
        return any(_makes_the_edit(entry, each) for each in done)
    same_tool = [each for each in done if action.tool in (each.tool, "") and each.tool != stock.RESPONSE]
    if action.code and (cause in _DAMAGED or entry.fate == Fate.UNSENT):
        if action.writes and all(
            any(is_same_file(one.path, other.path) for each in done for other in each.writes) for one in action.writes
        ):
            return True
        names = set(re.findall(r"[\w.-]+", action.code))
        ran = (command.program for each in same_tool for command in each.commands)
        return not names.isdisjoint(ran) if action.commands else any(each.verb == action.verb for each in same_tool)
    if action.commands and cause not in _NOT_READ:
        return all(_has_run(each, done) for each in action.commands if programs.is_work(each))
    if action.code and cause not in _NOT_READ:
        return any(action.code.strip() in each.code for each in done)
    if cause is None or cause in _WHOLE_AND_SOUND:
        return any(
            all(each.call.args.get(key) == value for key, value in action.call.args.items()) for each in same_tool
        )
    return bool(same_tool)


def _has_run(command: Command, done: Sequence[Action]) -> bool:
    """Tells whether the same program has run with at least these arguments, or its file has been written."""
    if command.writes and command.program in ("cat", "tee", "echo", "printf", ""):
        written = [write.path for each in done for write in each.writes]
        return all(any(is_same_file(write.path, path) for path in written) for write in command.writes)
    return any(_includes(other, command) for each in done for other in each.commands)


def _includes(ran: Command, wanted: Command) -> bool:
    if (ran.program, ran.body) != (wanted.program, wanted.body):
        return False
    # The same words in another folder are other work.
    is_elsewhere = bool(ran.folder and wanted.folder) and ran.path_of("") != wanted.path_of("")
    paths = {ran.path_of(word) for word in ran.operands}
    words = set() if is_elsewhere else set(ran.words)
    options = {word for word in ran.words if word.startswith("-")}
    has_all = all(word in words | options or wanted.path_of(word) in paths for word in wanted.words[1:])
    return has_all and (bool(wanted.operands) or not is_elsewhere)


def _makes_the_edit(entry: Entry, done: Action) -> bool:
    """Tells whether a later call rewrote the file, put in the wanted text, or edited the same lines."""
    action = entry.action
    # A path may have been the mistake, or have come in quotes.
    if entry.version is None and done.path and done.call.args | {"path": action.path} == action.call.args:
        return True
    writes = [each for each in done.writes if is_same_file(each.path, action.path)]
    (old, new), (later_old, later_new) = changes.quoted(action), changes.quoted(done)
    if writes and (not old.strip() or not all(each.appends for each in writes)):
        return True
    if entry.version is None and not done.path and any(map(programs.edits, done.commands)):
        # The file is not here to be read, so a command that edits it, such as `sed -i`, must do.
        return any(is_same_file(word, action.path) for each in done.commands for word in each.operands)
    return bool(writes) and (_holds(later_new, new) or _share_a_line(later_old, entry.replaces or old))


def _file_shows_it_done(entry: Entry, files: Workspace) -> bool:
    """Looks at the file itself, which a script or another program may have changed."""
    path = entry.action.path
    if not path or not files.is_here(entry.action):
        return False
    (old, new), has_changed = changes.quoted(entry.action), files.version(path) != entry.version
    if not old.strip():
        return has_changed
    if not (file := files.read(path)):
        return False
    # Text that a patch only keeps was in the file before, and shows nothing.
    if _holds(file.text, new) and not _holds(old, new):
        return True
    is_rewritten = 2 * len(entry.file_lines & _hashed_lines(file.text)) < len(entry.file_lines)
    return is_rewritten or (has_changed and bool(entry.replaces) and entry.replaces not in file.text)


def _hashed_lines(text: str) -> frozenset[int]:
    return frozenset(map(hash, filter(None, map(str.strip, text.split("\n")))))


def _holds(text: str, part: str) -> bool:
    """Tells whether the text holds the part as whole words, whatever its white space: `x = 30` lacks `x = 3`."""
    text, part = " ".join(text.split()), " ".join(part.split())
    return bool(part) and part in text and re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) is not None


def _share_a_line(one: str, other: str) -> bool:
    lines = [{line.strip() for line in text.split("\n") if any(map(str.isalnum, line))} for text in (one, other)]
    return not lines[0].isdisjoint(lines[1])
