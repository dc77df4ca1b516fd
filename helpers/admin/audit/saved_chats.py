"""Agent Zero's saved and exported chats, as tasks, their turns, and what followed each reply."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ... import paths
from ...core.verdict import Call
from ...core.work import stock
from .saved_log import Log, LoggedReply

_CHAT_FILE = "chat.json"
_OUR_DIRECTIVE = re.compile(r"\A\[Misformat Guard: [^\n]*\]\n\n")
_NUDGE = re.compile(r'(?:```json)?\s*\{\s*"system_message": "Nudged - continue"')
_MESSAGE_KEYS = {"user_message", "user_intervention", "system_message", "attachments"}
_NOT_A_MODELS = re.compile(rf'\{{\s*"headline": ?"{stock.STOP_HEADLINE}"|\[BLOCKED\] Response terminated')


@dataclass
class SavedStep:
    """One reply of a model."""

    stored: str
    """The reply as history has it, which is what the host acted on."""
    sent: str
    logged: LoggedReply | None = None
    was_shown: bool = False
    native_calls: list[Call] = field(default_factory=list)
    result: str | None = None
    warning: str | None = None
    is_from_log: bool = False
    """Whether history has lost the reply, so that it and its result come from the log."""

    @property
    def repair_note(self) -> str:
        """Returns what this plugin noted when it repaired the reply."""
        return self.logged.repair_note if self.logged else ""


@dataclass
class SavedTurn:
    """What one agent did between a message to it and the next."""

    agent: int = 0
    message: str = ""
    steps: list[SavedStep] = field(default_factory=list)
    continues_task: bool = False
    """Whether the message was a nudge or came while an agent was at work, so that the task goes on."""
    message_place: int | None = None
    """The position of the user's message in the log."""
    was_ended_by_other: bool = False
    """The user interrupted it, or a guard stopped it and said why."""

    @property
    def place(self) -> int:
        """Returns where the turn begins in the log, or -1 if the log has lost it."""
        without_steps = -1 if self.message_place is None else self.message_place
        return next((step.logged.place for step in self.steps if step.logged), without_steps)


@dataclass
class SavedTask:
    """A user's message, and all the turns up to the final answer, those of subordinates included."""

    turns: list[SavedTurn]


@dataclass
class SavedChat:
    id: str
    name: str
    tasks: list[SavedTask]
    stray_turns: list[SavedTurn]
    """The turns of subordinates for which the log no longer shows the task."""
    replies_not_kept: int
    """The number of replies that only the log shows, with a part of their text or none."""
    tasks_not_kept: int
    """The number of tasks for which the chat holds no reply that can be judged."""


def files(path: Path) -> Iterator[Path]:
    """Yields the path if it is a file, or else the folder's JSON files and the chat.json of each folder in it.

    It lists them lazily, since there may be very many.
    """
    if not path.is_dir():
        yield path
        return
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.is_dir():
                if os.path.lexists(file := os.path.join(entry.path, _CHAT_FILE)) or not os.access(entry, os.X_OK):
                    yield Path(file)
            elif entry.name.lower().endswith(".json"):
                yield Path(entry.path)


def read(file: Path) -> SavedChat:
    """Reads one saved chat. Raises OSError, or ValueError with the cause."""
    content = file.read_bytes()
    if not content.strip():
        raise ValueError("it is empty")
    # Agent Zero's backups are ZIP files.
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("it is a ZIP file; unpack it, and audit the chats folder in it")
    try:
        data = json.loads(paths.decode(content))
        if not isinstance(data, dict) or not isinstance(data.get("agents"), list):
            raise ValueError("it is not an Agent Zero chat")
        return _chat(data)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("its history or log is damaged") from None


def _chat(data: dict[str, Any]) -> SavedChat:
    log = Log((data.get("log") or {}).get("logs") or [])
    histories = (list(_messages(json.loads(agent.get("history") or "{}"))) for agent in data["agents"])
    turns = [turn for number, messages in enumerate(histories) for turn in _turns(number, messages, log)]
    lost = log.unmatched()
    not_kept = _count_not_kept(turns, lost)
    tasks, stray = _tasks(_with_lost_replies(turns, [each for each in lost if each.is_whole], log))
    judged = []
    for task in tasks:
        kept = [turn for turn in task.turns if turn.steps]
        if any(turn.agent == 0 for turn in kept):
            judged.append(SavedTask(kept))
        else:
            stray += kept
    chat_id, name = str(data.get("id") or ""), str(data.get("name") or "").strip()
    return SavedChat(chat_id, name, judged, [turn for turn in stray if turn.steps], not_kept, len(tasks) - len(judged))


def _messages(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields every message of a history in order. Topics and bulks keep their messages even once summarised."""
    if "ai" in record:
        yield record
    for key in ("bulks", "records", "topics", "messages"):
        for inner in record.get(key) or ():
            yield from _messages(inner)
    if record.get("current"):
        yield from _messages(record["current"])


def _native_calls(message: dict[str, Any]) -> list[Call]:
    items = ((message.get("metadata") or {}).get("responses") or {}).get("output_items") or ()
    calls = []
    for item in items:
        if item.get("type") == "function_call":
            try:
                args = json.loads(item.get("arguments") or "{}")
            except (ValueError, TypeError):
                args = item["arguments"]
            calls.append(Call(str(item.get("name")), args if isinstance(args, dict) else {"arguments": args}))
    return calls


def _turns(agent: int, messages: list[dict[str, Any]], log: Log) -> list[SavedTurn]:
    """Returns the turns in one agent's history, even those whose replies it has lost."""
    turns, said = [SavedTurn(agent)], []
    in_log = iter(log.match([(each.get("id"), _text(each)) for each in messages if each["ai"]]))
    for number, message in enumerate(messages):
        content, steps = message.get("content"), turns[-1].steps
        if message["ai"]:
            step = _step(message, next(in_log), log)
            if _NOT_A_MODELS.match(step.stored):
                turns[-1].was_ended_by_other = True
            # A first message that the log lacks is the host's greeting, or its summary of a compacted chat.
            elif number or step.logged:
                steps.append(step)
        elif not isinstance(content, dict):
            continue
        elif "tool_result" in content:
            if steps and steps[-1].result is None:
                steps[-1].result = _OUR_DIRECTIVE.sub("", str(content["tool_result"]))
        elif "system_warning" in content:
            if steps and steps[-1].warning is None:
                steps[-1].warning = str(content["system_warning"])
        # The host leaves out the empty parts of a message, which may be all of them.
        elif not content or content.keys() & _MESSAGE_KEYS:
            words = str(content.get("user_message") or content.get("user_intervention") or "")
            is_intervention = "user_intervention" in content
            turns[-1].was_ended_by_other |= is_intervention
            turns.append(SavedTurn(agent, _text(message), continues_task=is_intervention or bool(_NUDGE.match(words))))
            said.append(words)
    if agent == 0:
        for turn, place in zip(turns[1:], log.places_of_messages(said), strict=True):
            turn.message_place = place
    return turns if turns[0].steps else turns[1:]


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _step(message: dict[str, Any], logged: LoggedReply | None, log: Log) -> SavedStep:
    text = _text(message)
    step = SavedStep(text, text, logged, log.shows(message.get("id"), text), _native_calls(message))
    if logged:
        step.was_shown |= logged.was_shown
        # After a plugin's repair, history has the mended reply, and the log may have the one that was sent.
        if logged.is_whole and not text.strip().startswith(logged.text.strip()):
            step.sent = logged.text
    return step


def _by_start(turns: list[SavedTurn]) -> dict[int, SavedTurn]:
    """Returns the turns by the position at which the log has them begin."""
    by_message = {turn.message_place: turn for turn in turns if turn.message_place is not None}
    return by_message | {step.logged.turn: turn for turn in turns for step in turn.steps if step.logged}


def _count_not_kept(turns: list[SavedTurn], lost: list[LoggedReply]) -> int:
    """Counts the replies that no history has, and whose text the log has not kept whole."""
    without_text = Counter(each.turn for each in lost if not each.text)
    # With neither a text nor an id, such a reply is matched with nothing, even if its turn in history has it.
    for turn in turns:
        unmatched = sum(step.logged is None for step in turn.steps)
        for start in _by_start([turn]):
            accounted = min(unmatched, without_text[start])
            without_text[start] -= accounted
            unmatched -= accounted
    return without_text.total() + sum(each.is_shortened for each in lost)


def _with_lost_replies(turns: list[SavedTurn], lost: list[LoggedReply], log: Log) -> list[SavedTurn]:
    """Puts each reply that only the log has back into its turn, and returns all turns in the log's order."""
    homes = _by_start(turns)
    for each in lost:
        if each.turn not in homes:
            homes[each.turn] = SavedTurn(each.agent, continues_task=log.continues_task(each.turn))
            turns = [*turns, homes[each.turn]]
        steps = homes[each.turn].steps
        # History loses the oldest replies of a turn, so this one goes before those that the log cannot place.
        earlier = [number for number, step in enumerate(steps, 1) if step.logged and step.logged.place < each.place]
        step = SavedStep(each.text, each.text, each, each.was_shown, [], each.result, each.warning, is_from_log=True)
        steps.insert(max(earlier, default=0), step)
    # A turn that the log lacks stays after the turn that its agent took before.
    latest: dict[int, int] = defaultdict(lambda: -1)
    places = []
    for turn in turns:
        if turn.place >= 0:
            latest[turn.agent] = turn.place
        places.append(latest[turn.agent])
    return [turn for _, turn in sorted(zip(places, turns, strict=True), key=lambda pair: pair[0])]


def _tasks(turns: list[SavedTurn]) -> tuple[list[SavedTask], list[SavedTurn]]:
    """Groups the turns into tasks. Returns those, and the subordinates' turns that fit none."""
    tasks: list[SavedTask] = []
    stray = []
    for turn in turns:
        if turn.agent == 0 and not (turn.continues_task and tasks):
            tasks.append(SavedTask([turn]))
        elif tasks and (turn.agent == 0 or turn.place >= 0):
            tasks[-1].turns.append(turn)
        else:
            stray.append(turn)
    return tasks, stray
