"""Help with the editor: put included files into a call, and show the way after a patch that missed."""

from ...core.verdict import Call
from ...core.work import facts, stock
from ...core.work.edits import includes, listings
from ...host.tool_call import ToolCall, ToolResult
from ..turn import Turn


def expand_includes(turn: Turn, call: ToolCall) -> None:
    """Replaces each `§§include(path)` with its file. The calls of a batch pass here by themselves."""
    if call.lacks_includes and call.name != stock.PARALLEL:
        turn.effects.set_arguments(call, includes.expanded(Call(call.name, call.args), turn.files))


def advise_reading(turn: Turn, result: ToolResult) -> None:
    """After a failed patch of a file that the model has not seen, tells it how to read the file."""
    if result.tool not in stock.EDITORS or not (listing := listings.in_result(result.text)):
        return
    read = Call(result.tool, {"action": "read", "path": listing[0]})
    if listing[1] == listings.MISSED and listings.of_file(read, facts.listings_named_in(listing[0], turn.journal)) == [
        listing
    ]:
        turn.effects.add_text(result, turn.agent.prompt("read_first", call=read.to_json()))
