"""End a turn with a visible answer, for any guard that has set `monologue.stop`.

The next model call is replaced by the message, and its dispatch by returning that message.
A `response` call would not stop an agent that has a goal; an exception would look like a crash.
"""

from typing import Any

from .. import paths
from ..boundary import async_hook, hook
from ..core.verdict import Call
from ..host import model
from ..host.turn import Turn

LAST_STOP = f"_{paths.NAME}_last_stop"


@async_hook()
async def instead_of_model_call(turn: Turn, data: dict[str, Any]) -> None:
    if turn.monologue.stop and model.is_main_call(data):
        message = turn.step.stop = turn.chat.data[LAST_STOP] = turn.monologue.stop
        turn.monologue.stop = ""
        reply = Call("response", {"text": message}, {"headline": "Stopped by Misformat Guard"}).to_json()
        data["result"] = model.result_of(reply)
        turn.replay_history_next()
        await turn.page.show(reply)


@hook()
def instead_of_tools(turn: Turn, data: dict[str, Any]) -> None:
    if turn.step.stop:
        data["result"] = turn.step.stop
        turn.page.set_bubble(turn.step.stop, finished=True)
