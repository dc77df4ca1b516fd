"""An edit that does not fit into one reply, and could not be continued, is sent in parts.

We collect them, and the editor gets the whole edit at the last: a model that stops half way has then changed nothing.
"""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from ...core import cuts, partial
from ...core.calls import stock, suspects
from ...core.verdict import Call
from ...host.tool_call import ToolCall
from .. import recap
from ..decisions import Block, Decisions, KeepBack, UseArguments
from ..turn import Turn

MARK = "@@MORE@@"
_TAIL = 60


@dataclass
class Parts:
    most: int = 0
    """Characters in a part. 0 until the model has been told to send parts."""
    edits: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The arguments so far, by path."""


@dataclass
class Unfinished:
    cut_reply: str = ""
    paths: set[str] = field(default_factory=set)
    was_asked: bool = False
    owed: str = ""
    """The start of a part that was turned down."""
    last_content: str | None = None
    """It is meant if it comes again."""


@dataclass
class Replaced:
    sent: dict[str, Any] | None = None
    by: UseArguments | None = None


def advice(turn: Turn, raw: str) -> str | None:
    if (tool := partial.tool(raw, turn.tools)) not in stock.EDITORS:
        return None
    parts, quarter = turn.for_chat(Parts), max(100, len(raw) // 200 * 50)
    parts.most, turn.for_message(Unfinished).cut_reply = min(parts.most or quarter, quarter), raw
    return turn.agent.prompt("in_parts", tool=tool, mark=MARK, most=parts.most)


async def collect(turn: Turn, call: ToolCall) -> Decisions:
    parts, unfinished = turn.for_chat(Parts), turn.for_message(Unfinished)
    if not parts.most or call.name == stock.RESPONSE:
        return None
    if stock.editor_action(call.name, call.args) not in ("write", "patch"):
        is_part = bool(unfinished.cut_reply or parts.edits) and MARK in json.dumps(call.args)
        return _ask(turn, "alone", "it held only a part of a file") if is_part else None
    path, old = str(call.args.get("path")), call.args.get("old_text")
    held, args = parts.edits.get(path, {}), dict(call.args)
    # A write, or a patch of the same text, begins again. A patch with no mark at all is for the file itself.
    if held and old and old != held.get("old_text") and MARK in json.dumps(args):
        so_far, old = json.dumps(held), _in_json(str(old).rstrip())
        fits = MARK in old and so_far.count(old) == 1 and isinstance(args.get("new_text"), str)
        joined = so_far.replace(old, _in_json(args["new_text"])) if fits else ""
        if not joined or _in_json(unfinished.owed) not in joined:
            return _turn_down(turn, call, "not_kept", "its part did not fit the ones before it")
        args = json.loads(joined)
    elif MARK in str(old):
        return None
    if doubt := await _doubt(turn, call.name, args, held):
        return _turn_down(turn, call, *doubt)
    if MARK in json.dumps(args):
        parts.edits[path], unfinished.owed = args, ""
        unfinished.paths.add(path)
        return _ask_for_next(turn, call.name, args)
    if args != call.args or stock.written_file(call.name, args) is not None:
        parts.edits.pop(path, None)
        unfinished.paths.discard(path)
        unfinished.cut_reply = "" if path in unfinished.cut_reply else unfinished.cut_reply
    return _replace(turn, call, args) if args != call.args else None


def check_answer(turn: Turn, call: ToolCall) -> Decisions:
    unfinished, answer = turn.for_message(Unfinished), stock.answer_of(Call(call.name, call.args))
    if not unfinished.paths or not isinstance(answer, str):
        return None
    paths = ", ".join(recap.as_code(path) for path in sorted(unfinished.paths))
    if not unfinished.was_asked:
        unfinished.was_asked = True
        return _ask(turn, "open", "the last part of a file is missing", paths=paths)
    unfinished.paths.clear()
    return _replace(turn, call, {"text": f"{turn.agent.prompt('parts.left', paths=paths)}\n\n{answer}"})


def replace_again(turn: Turn, call: ToolCall) -> UseArguments | None:
    """Context Doctor puts the reply's own arguments back."""
    return replaced.by if (replaced := turn.for_step(Replaced)).sent == call.args else None


def _replace(turn: Turn, call: ToolCall, args: dict[str, Any]) -> UseArguments:
    replaced = turn.for_step(Replaced)
    replaced.sent, replaced.by = dict(call.args), UseArguments(args)
    return replaced.by


def _ask_for_next(turn: Turn, tool: str, so_far: dict[str, Any]) -> KeepBack:
    """The tail makes each new part a new result for the repeat guard. An example call would be copied into the file."""
    tail = next(text for _, text in suspects.texts(so_far) if MARK in text).partition(MARK)[0].strip()[-_TAIL:]
    # Users' own copies of the prompt may have that slot.
    example = Call(tool, {"action": "patch", "path": so_far.get("path"), "old_text": MARK, "new_text": f"...\n{MARK}"})
    most, tail = turn.for_chat(Parts).most, tail.rpartition("\n")[2]
    result = turn.agent.prompt("next_part", mark=MARK, most=most, tail=tail, call=example.to_json())
    return KeepBack(result, "Kept as a part. The file is changed when the last part has come.")


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


async def _doubt(turn: Turn, tool: str, args: dict[str, Any], held: dict[str, Any]) -> tuple[str, str] | None:
    """An edit may be a first part without its mark, or only a later part. It may be a new one too: ask once."""
    key = "content" if stock.editor_action(tool, args) == "write" else "new_text"
    unfinished, text = turn.for_message(Unfinished), args.get(key)
    asked, unfinished.last_content = unfinished.last_content, text
    if not isinstance(text, str) or text == asked:
        return None
    kept = str(held.get(key, "")).partition(MARK)[0].rstrip()
    if key == "content" and not text.startswith(kept.partition("\n")[0]):
        return "replaced", "it would replace the parts before it"
    if MARK in text:
        return None
    cut = unfinished.cut_reply and await asyncio.to_thread(cuts.received_of, key, unfinished.cut_reply, turn.tools)
    begun = max(cut, kept, key=len)
    if len(text) < len(begun) and begun.startswith(text.partition("\n")[0]):
        return "short", "it held less of the file than had come before"
    return None


def _turn_down(turn: Turn, call: ToolCall, prompt: str, reason: str) -> Block:
    """A weak model goes on as if the part had been kept, which would leave a gap."""
    unfinished, part = turn.for_message(Unfinished), str(call.args.get("content") or call.args.get("new_text") or "")
    unfinished.owed = unfinished.owed or part.replace(MARK, "").strip().partition("\n")[0][:_TAIL]
    return _ask(turn, prompt, reason, start=unfinished.owed)


def _ask(turn: Turn, prompt: str, reason: str, **values: str) -> Block:
    return Block(turn.agent.prompt(f"parts.{prompt}", mark=MARK, **values), f"Not run: {reason}.", reason, None)
