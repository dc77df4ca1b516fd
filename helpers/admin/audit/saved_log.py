"""The log of a saved chat. It has each reply a second time, and keeps many that a compacted history has lost."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ... import paths
from ...core.work import results

_SHORTENED = re.compile(r"\n<< \d+ Characters hidden >>\n")
_UNREAD = re.compile(r"misformat|Tool request must|Reply refused", re.I)
_AGENT_IN_HEADING = re.compile(r"(?:icon://\S+ )?A(?:gent )?(\d{1,3}):")
_NUDGED = "Process reset, agent nudged."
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
    """It is empty if the host could not parse the reply while it streamed, or if no reply came."""
    repair_note: str
    is_finished: bool
    was_shown: bool = False
    is_final: bool = False
    """Whether the host marked the answer as finished. It shows an answer while it streams, and may yet reject it."""
    had_error: bool = False
    result: str | None = None
    warning: str | None = None

    @property
    def is_shortened(self) -> bool:
        return _SHORTENED.search(self.text) is not None

    @property
    def is_whole(self) -> bool:
        return bool(self.text) and not self.is_shortened

    @property
    def has_arrived(self) -> bool:
        """Tells whether a model really sent a reply to its end. The log also has an item for a request that failed."""
        if self.text:
            return self.is_finished
        warning = self.warning or ""
        return self.result is not None or says_unread(warning) or results.says_repeated(warning)


def says_unread(warning: str) -> bool:
    """Tells whether a warning says that the reply could not be used."""
    return _UNREAD.search(warning[:200]) is not None


class Log:
    def __init__(self, items: list[dict[str, Any]]) -> None:
        answers = [item for item in items if item.get("type") == "response" and item.get("content")]
        self._shown = {key for item in answers for key in (item.get("id"), item["content"].strip()) if key}
        self._unmatched = _replies(items)
        self._messages = {
            place: item.get("content") or "" for place, item in enumerate(items) if item.get("type") == "user"
        }
        self._continuations = set(_continuations(items, self._unmatched))

    def continues_task(self, turn: int) -> bool:
        """Tells whether the turn that begins at this position goes on with the task before it."""
        return turn in self._continuations

    def places_of_messages(self, texts: list[str]) -> list[int | None]:
        """Takes the user's messages in their order, and returns the position of each in the log, if it is there."""
        places = list(self._messages)
        pairs = _pairs(texts, list(self._messages.values()))
        return [places[pairs[number]] if number in pairs else None for number in range(len(texts))]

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
        logged = [each for each in self._unmatched if each.text]
        for first, second in _pairs([replies[number][1] for number in rest], [each.text for each in logged]).items():
            found[rest[first]] = logged[second]
        self._forget(found)
        return found

    def unmatched(self) -> list[LoggedReply]:
        """Returns the replies that were matched with none in a history."""
        return [each for each in self._unmatched if each.has_arrived]

    def _forget(self, matched: list[LoggedReply | None]) -> None:
        places = {each.place for each in matched if each}
        self._unmatched = [each for each in self._unmatched if each.place not in places]


def _pairs(in_history: list[str], in_log: list[str]) -> dict[int, int]:
    """Matches texts by how they start, in their order. Returns the index in the log for each index in history."""
    # Both are reversed so that the latest of several equal texts wins, since the oldest are lost first.
    starts = ([text.strip()[:_SAME_START] for text in reversed(texts)] for texts in (in_history, in_log))
    blocks = difflib.SequenceMatcher(None, next(starts), next(starts), autojunk=False).get_matching_blocks()
    return {
        len(in_history) - 1 - first - offset: len(in_log) - 1 - second - offset
        for first, second, size in blocks
        for offset in range(size)
    }


def _agent(item: dict[str, Any]) -> int:
    """Returns the number of the item's agent. Hosts before v0.9.8 give it only in the heading."""
    if (number := item.get("agentno")) is None:
        named = _AGENT_IN_HEADING.match(item.get("heading") or "")
        return int(named[1]) if named else 0
    if not isinstance(number, int):
        raise TypeError("an agent's number is not a number")
    return number


def _is_nudge(item: dict[str, Any]) -> bool:
    return item.get("type") == "info" and item.get("content") == _NUDGED


def _continuations(items: list[dict[str, Any]], replies: list[LoggedReply]) -> Iterator[int]:
    """Yields the positions at which a turn of the top agent begins without a new task."""
    # A full log drops its oldest items, and so can begin in the middle of a task.
    first = next((each for each in replies if each.agent == 0), None)
    if first and first.turn == first.place:
        yield first.turn
    speaker = 0
    for place, item in enumerate(items):
        if item.get("type") == "agent":
            speaker = _agent(item)
        # The host gives a user's message to the agent that is at work, which may be a subordinate.
        elif _is_nudge(item) or (item.get("type") == "user" and speaker > 0):
            yield place


def _replies(items: list[dict[str, Any]]) -> list[LoggedReply]:
    replies: list[LoggedReply] = []
    turns: dict[int, int] = {}
    last: LoggedReply | None = None
    for place, item in enumerate(items):
        kind, text, notes = item.get("type"), item.get("content") or "", item.get("kvps") or {}
        if not isinstance(text, str):
            raise TypeError("a log item's content is not text")
        if kind == "user" or _is_nudge(item):
            turns, last = {0: place}, None
        elif kind == "agent":
            if last and last.was_shown:
                del turns[last.agent]
            agent = _agent(item)
            # Once a superior speaks again, the turns of its subordinates are over.
            turns = {number: start for number, start in turns.items() if number <= agent}
            turn, note = turns.setdefault(agent, place), str(notes.get(paths.NAME) or "")
            # The host removes the `step` field when a stream has come to its end.
            last = LoggedReply(place, agent, turn, item.get("id"), text, note, "step" not in notes)
            replies.append(last)
        elif last is not None:
            _note(last, kind, text, notes)
    return replies


def _note(reply: LoggedReply, kind: Any, text: str, notes: dict[str, Any]) -> None:
    """Notes an item that follows the reply. Only the first result or warning is the reply's own."""
    if kind == "error":
        reply.had_error = True
    elif reply.result is None and reply.warning is None and not reply.is_final:
        if kind == "warning":
            reply.warning, reply.was_shown = text, False
        elif kind == "response" and text:
            reply.was_shown, reply.is_final = True, bool(notes.get("finished"))
        elif kind in _RESULTS and not reply.was_shown:
            reply.result = text
