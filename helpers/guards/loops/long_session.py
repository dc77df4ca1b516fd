"""Tell the user when a chat has grown long."""

from ...host.model_call import ModelCall
from ...host.page import Line
from ..boundary import hook
from ..turn import Turn

NOTICE_EVERY = 50


@hook(lambda settings: settings.degeneracy.enabled and settings.degeneracy.max_rounds)
def count_round(turn: Turn, call: ModelCall) -> None:
    if turn.step.stop_notice or not call.is_main:
        return
    known = turn.chat.load("rounds") or {}
    rounds = known["count"] + 1 if known.get("log") == turn.page.log_id else 1
    turn.chat.save("rounds", {"log": turn.page.log_id, "count": rounds})
    over = rounds - turn.settings.degeneracy.max_rounds
    if over >= 0 and over % NOTICE_EVERY == 0:
        text = f"Long session: {rounds} model requests. Loops get likelier as a chat grows; consider a new chat."
        turn.page.warn(Line("Long session: consider a new chat", text))
