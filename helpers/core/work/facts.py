"""What a journal knows that bears on the next reply."""

import posixpath
from collections.abc import Iterable, Iterator

from ..verdict import CUT_SHORT, Cause, Refusal
from . import stock
from .action import is_same_file
from .edits import listings
from .edits.checks import CutWrite
from .edits.listings import Listing
from .journal import Author, Entry, Fate, Journal

MAX_LISTINGS = 30
_LATEST_CALLS, _START_OF_WRITE = 10, 200


def listings_named_in(text: str, journal: Journal) -> list[Listing]:
    """Returns the editor's latest listings of the files that the text names."""
    entries = [each for each in journal.calls(in_whole_chat=True) if each.action.tool in stock.EDITORS]
    return [each for each in _listings(entries[-MAX_LISTINGS:]) if posixpath.basename(each[0]) in text]


def files_just_read(journal: Journal) -> list[str]:
    entries = list(journal.calls(in_whole_chat=True))[-_LATEST_CALLS:]
    return [path for path, _, _ in _listings(each for each in entries if each.action.tool in stock.EDITORS)]


def _listings(entries: Iterable[Entry]) -> Iterator[Listing]:
    return filter(None, (listings.in_result(each.result) for each in entries))


def was_refused_for(cause: Cause, journal: Journal) -> bool:
    return any(each.refusal and each.refusal.cause == cause for each in journal.calls(in_whole_chat=True))


def programs_run(journal: Journal) -> set[str]:
    return {name for each in journal.calls(in_whole_chat=True) if each.has_run for name in each.action.programs}


def has_created(path: str, journal: Journal) -> bool:
    calls = journal.calls(in_whole_chat=True)
    return any(each.fate == Fate.RAN and each.files_before.get(path, "") is None for each in calls)


def has_only_waited_for(session: str, journal: Journal, author: Author) -> bool:
    """Tells whether the session got its job from the author, and no call since then has changed anything."""
    ran = [each for each in journal.calls() if each.has_run and each.action.tool not in stock.KEYBOARDS]
    for each in reversed(ran):
        if each.action.code and (each.author.agent, each.action.session) == (author.agent, session):
            return True
        if not each.action.only_reads:
            break
    return False


def faults_named(journal: Journal, author: Author) -> list[str]:
    """Returns the faults that the model was asked about. Those of a file hold until it has been edited."""
    return [
        each.fact
        for _, refusal, written in _refused(journal, author)
        for each in refusal.all
        if each.asks_once and each.detail and not _is_among(each.detail.path, written)
    ]


def cut_writes(journal: Journal, author: Author) -> list[CutWrite]:
    """Returns the writes that were cut off, unless their file has been written since."""
    found = []
    for entry, refusal, written in _refused(journal, author):
        action = entry.action
        if refusal.cause in CUT_SHORT:
            begun = [(each.path, each.body) for each in action.writes if not each.appends]
            if action.verb == "write" and not action.path:
                begun = [("", str(action.call.args.get("content") or ""))]
            found += [
                (path, text) for path, text in begun if text and not (_is_among(path, written) if path else written)
            ]
    return [(path, text[:_START_OF_WRITE]) for path, text in found]


def _refused(journal: Journal, author: Author) -> Iterator[tuple[Entry, Refusal, list[str]]]:
    """Yields each refused call of the author's, the latest first, with the files that were written after it."""
    written: list[str] = []
    for entry in reversed(list(journal.calls())):
        if entry.fate == Fate.RAN:
            written += [each.path for each in entry.action.writes]
        elif entry.refusal and entry.author == author:
            yield entry, entry.refusal, written


def _is_among(path: str, paths: list[str]) -> bool:
    return bool(path) and any(is_same_file(path, other) for other in paths)
