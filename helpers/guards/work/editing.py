"""Help with the editor: bring in included files, keep a patched file whole, and show the way after a miss."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ...core.verdict import Call
from ...core.work import facts, results, stock
from ...core.work.action import Action
from ...core.work.edits import changes, includes, listings, misses
from ...host import patched_file
from ...host.patched_file import PatchedFile
from ...host.tool_call import ToolCall, ToolResult
from ..outcomes import Block
from ..turn import Turn


@dataclass
class Patching:
    action: Action | None = None
    """The current call, if it patches a file of this machine."""
    file: PatchedFile | None = None


def expand_includes(turn: Turn, call: ToolCall) -> None:
    """Replaces each `§§include(path)` with its file. The calls of a batch pass here by themselves."""
    if call.lacks_includes and call.name != stock.PARALLEL:
        turn.effects.set_arguments(call, includes.expanded(Call(call.name, call.args), turn.files))


async def check_encoding(turn: Turn, call: ToolCall) -> Block | None:
    """Blocks a patch of a file that is not UTF-8. The editor would destroy every letter in it that is not ASCII."""
    action, patching = Action(Call(call.name, call.args)), turn.for_step(Patching)
    is_patch = action.path and action.verb == "patch" and not call.is_blocked and turn.files.is_here(action)
    patching.action, patching.file = action if is_patch else None, None
    if not is_patch or not await asyncio.to_thread(patched_file.is_other_encoding, action.path):
        return None
    reason = "its file is not UTF-8"
    return Block(turn.agent.prompt("other_encoding"), f"Not run: {reason}.", reason, None)


def note_file(turn: Turn, patch: dict[str, Any]) -> None:
    if (patching := turn.for_step(Patching)).action:
        patching.file = turn.effects.prepare_patch(patch)


def restore_file(turn: Turn, patch: dict[str, Any]) -> None:
    patching = turn.for_step(Patching)
    file, patching.file = patching.file, None
    if file:
        file.restore()
        turn.effects.count("patched_files_kept")


def show_the_way(turn: Turn, result: ToolResult) -> None:
    """After a patch that missed, shows the nearest lines. Failing that, it says how to read the file."""
    action = turn.for_step(Patching).action
    if result.tool not in stock.EDITORS or not results.missed_file(result.text):
        return
    file = turn.files.read(action.path) if action else None
    if action and file and file.text:
        wanted = turn.chat.masked(changes.missed_text(action, result.text))
        # The nearest lines may be a part of a secret of several lines, which could then no longer be found.
        turn.effects.add_after(result, misses.hint(turn.chat.masked(file.text), wanted, turn.agent.prompt))
        turn.effects.count("misses_explained")
    elif listing := listings.in_result(result.text):
        read = Call(result.tool, {"action": "read", "path": listing[0]})
        if listings.of_file(read, facts.listings_named_in(listing[0], turn.journal)) == [listing]:
            turn.effects.add_text(result, turn.agent.prompt("read_first", call=read.to_json()))
