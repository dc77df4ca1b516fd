"""Agent Zero's saved and exported chats, as turns of replies and what followed each."""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import paths
from ..core.calls import stock
from ..core.verdict import Call

_CHAT_FILE = "chat.json"
_SHORTENED = re.compile(r"\n<< \d+ Characters hidden >>\n")
_SAME_START = 200
_OUR_DIRECTIVE = re.compile(r"\A\[Misformat Guard: [^\n]*\]\n\n")
_NOT_A_MODELS = re.compile(rf'\{{\s*"headline": ?"{stock.STOP_HEADLINE}"|\[BLOCKED\] Response terminated')


@dataclass
class SavedStep:
    """One reply of a model."""

    stored: str
    """The reply as history has it, which is what the host acted on."""
    sent: str
    repair_note: str = ""
    """What this plugin noted when it repaired the reply."""
    was_shown: bool = False
    native_calls: list[Call] = field(default_factory=list)
    result: str | None = None
    warning: str | None = None


@dataclass
class SavedTurn:
    steps: list[SavedStep] = field(default_factory=list)
    was_ended_by_other: bool = False
    """The user interrupted it, or a guard stopped it and said why."""


@dataclass
class SavedChat:
    id: str
    name: str
    turns: list[SavedTurn]
    loose_steps: list[SavedStep]
    """The replies that only the log still has, so that it is not known what followed them."""
    shortened: int
    """The number of replies that only the log has, and only in part."""


def files(path: Path) -> Iterator[Path]:
    """Yields the path if it is a file, or else the chats in the folder and its subfolders.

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
    try:
        data = json.loads(paths.decode(file.read_bytes()))
        if not isinstance(data, dict) or not isinstance(data.get("agents"), list):
            raise ValueError("it is not an Agent Zero chat")
        return _chat(data)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("its history or log is damaged") from None


def _chat(data: dict[str, Any]) -> SavedChat:
    histories = [list(_messages(json.loads(agent.get("history") or "{}"))) for agent in data["agents"]]
    ids = {message.get("id") for messages in histories for message in messages}
    log = _Log((data.get("log") or {}).get("logs") or [], ids)
    turns = [turn for messages in histories for turn in _turns(messages, log)]
    whole = [item for item in log.unclaimed() if not _SHORTENED.search(item["content"])]
    loose = [SavedStep(item["content"], item["content"], _repair_note(item)) for item in whole]
    return SavedChat(
        str(data.get("id") or ""), str(data.get("name") or ""), turns, loose, len(log.unclaimed()) - len(loose)
    )


def _messages(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields every message of a history in order. Topics and bulks keep their messages even once summarised."""
    if "ai" in record:
        yield record
    for key in ("bulks", "records", "topics", "messages"):
        for inner in record.get(key) or ():
            yield from _messages(inner)
    if record.get("current"):
        yield from _messages(record["current"])


class _Log:
    """A saved chat's log. It has each reply a second time, and keeps some that history has lost."""

    def __init__(self, items: list[dict[str, Any]], history_ids: set[Any]) -> None:
        answers = [item for item in items if item.get("type") == "response" and item.get("content")]
        self._shown = {key for item in answers for key in (item.get("id"), item["content"].strip()) if key}
        self._by_id: dict[Any, dict[str, Any]] = {}
        # Older hosts give items no ids.
        self._by_start: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
        for item in items:
            if item.get("type") == "agent" and item.get("content"):
                if item.get("id") and item["id"] in history_ids:
                    self._by_id[item["id"]] = item
                else:
                    self._by_start[item["content"].strip()[:_SAME_START]].append(item)

    def step_for(self, message: dict[str, Any], text: str) -> SavedStep:
        """Returns the step for a reply in history, with what the log knows of that reply."""
        alike = self._by_start.get(text.strip()[:_SAME_START])
        item = self._by_id.get(message.get("id")) or (alike.popleft() if alike else {})
        logged = item.get("content", "")
        # After a plugin's repair, history has the mended reply, and the log may have the one that was sent.
        is_original = not text.strip().startswith(logged.strip()) and not _SHORTENED.search(logged)
        was_shown = bool({message.get("id"), text.strip()} & self._shown)
        return SavedStep(text, logged if is_original else text, _repair_note(item), was_shown, _native_calls(message))

    def unclaimed(self) -> list[dict[str, Any]]:
        """Returns the finished replies in the log that no message of history has matched.

        The host removes the `step` field when a stream has come to its end.
        """
        return [item for items in self._by_start.values() for item in items if "step" not in (item.get("kvps") or {})]


def _repair_note(item: dict[str, Any]) -> str:
    return str((item.get("kvps") or {}).get(paths.NAME) or "")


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


def _turns(messages: list[dict[str, Any]], log: _Log) -> list[SavedTurn]:
    turns = [SavedTurn()]
    for number, message in enumerate(messages):
        content, steps = message.get("content"), turns[-1].steps
        if message["ai"]:
            text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
            step = log.step_for(message, text)
            if _NOT_A_MODELS.match(text):
                turns[-1].was_ended_by_other = True
            # A model never speaks first: that is the host's greeting, or its summary of a compacted chat.
            elif number:
                steps.append(step)
        elif not isinstance(content, dict):
            continue
        elif "tool_result" in content:
            if steps and steps[-1].result is None:
                steps[-1].result = _OUR_DIRECTIVE.sub("", str(content["tool_result"]))
        elif "system_warning" in content:
            if steps and steps[-1].warning is None:
                steps[-1].warning = str(content["system_warning"])
        elif content.keys() & {"user_message", "user_intervention", "attachments"}:
            turns[-1].was_ended_by_other |= "user_intervention" in content
            turns.append(SavedTurn())
    return [turn for turn in turns if turn.steps]
