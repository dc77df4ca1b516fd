"""The log of a saved chat. It has each reply a second time, and keeps many that a compacted history has lost."""

import difflib
import re
from dataclasses import dataclass
from typing import Any

from .. import paths

_SHORTENED = re.compile(r"\n<< \d+ Characters hidden >>\n")
_SAME_START = 200
_RESULTS = ("tool", "code_exe", "subagent", "browser", "mcp", "progress")


@dataclass
class LoggedReply:
    """A reply in the log, with what the log shows after it."""

    place: int
    """Its position in the log, which orders the replies of all agents."""
    agent: int
    turn: int
    """The position at which its turn began. Replies of one agent with the same value belong together."""
    id: Any
    text: str
    repair_note: str
    is_finished: bool
    was_shown: bool = False
    had_error: bool = False
    result: str | None = None
    warning: str | None = None

    @property
    def is_shortened(self) -> bool:
        return _SHORTENED.search(self.text) is not None


class Log:
    def __init__(self, items: list[dict[str, Any]]) -> None:
        answers = [item for item in items if item.get("type") == "response" and item.get("content")]
        self._shown = {key for item in answers for key in (item.get("id"), item["content"].strip()) if key}
        self._unmatched = _replies(items)

    def shows(self, message_id: Any, text: str) -> bool:
        """Tells whether the host showed this very message as an answer, as it can with plain text."""
        return bool({message_id, text.strip()} & self._shown)

    def match(self, replies: list[tuple[Any, str]]) -> list[LoggedReply | None]:
        """Takes the id and text of each reply in one history, and returns the same reply in the log, if it is there.

        Older hosts give no ids, and models repeat themselves, so texts are matched in their order.
        """
        by_id = {each.id: each for each in self._unmatched if each.id}
        found = [by_id.get(message_id) for message_id, _ in replies]
        self._forget(found)
        rest = [number for number, each in enumerate(found) if each is None]
        # Both are reversed so that the latest of several equal replies wins, since history loses the oldest first.
        rest, logged = rest[::-1], self._unmatched[::-1]
        starts = [_start(replies[number][1]) for number in rest], [_start(each.text) for each in logged]
        for first, second, size in difflib.SequenceMatcher(None, *starts, autojunk=False).get_matching_blocks():
            for offset in range(size):
                found[rest[first + offset]] = logged[second + offset]
        self._forget(found)
        return found

    def unmatched(self) -> list[LoggedReply]:
        """Returns the finished replies that no history has."""
        return [each for each in self._unmatched if each.is_finished]

    def _forget(self, matched: list[LoggedReply | None]) -> None:
        places = {each.place for each in matched if each}
        self._unmatched = [each for each in self._unmatched if each.place not in places]


def _start(text: str) -> str:
    return text.strip()[:_SAME_START]


def _replies(items: list[dict[str, Any]]) -> list[LoggedReply]:
    replies: list[LoggedReply] = []
    turns: dict[int, int] = {}
    last: LoggedReply | None = None
    for place, item in enumerate(items):
        kind, text, notes = item.get("type"), item.get("content") or "", item.get("kvps") or {}
        agent = item.get("agentno") or 0
        if not isinstance(text, str) or not isinstance(agent, int):
            raise TypeError("a log item has a field of the wrong type")
        if kind == "user":
            turns, last = {}, None
        elif kind == "agent":
            last = None
            if text:
                # Once a superior speaks again, the turns of its subordinates are over.
                turns = {number: start for number, start in turns.items() if number <= agent}
                turn, note = turns.setdefault(agent, place), str(notes.get(paths.NAME) or "")
                # The host removes the `step` field when a stream has come to its end.
                last = LoggedReply(place, agent, turn, item.get("id"), text, note, "step" not in notes)
                replies.append(last)
        elif last is not None:
            _note(last, kind, text)
            if last.was_shown:
                turns.pop(last.agent, None)
    return replies


def _note(reply: LoggedReply, kind: Any, text: str) -> None:
    """Notes an item that follows the reply. Only the first result or warning is the reply's own."""
    if kind == "error":
        reply.had_error = True
    elif reply.result is None and reply.warning is None and not reply.was_shown:
        if kind == "response":
            reply.was_shown = bool(text)
        elif kind in _RESULTS:
            reply.result = text
        elif kind == "warning":
            reply.warning = text
