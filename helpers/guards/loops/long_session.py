"""Tell the user when a chat has grown long."""

from ...host.model_call import ModelCall
from ...host.notices import Notice
from ..turn import Turn

NOTICE_EVERY = 50


def count_round(turn: Turn, call: ModelCall) -> None:
    if not (limit := turn.settings.degeneracy.max_rounds):
        return
    known = turn.chat.load("rounds") or {}
    rounds = known["count"] + 1 if known.get("log") == turn.chat.log_id else 1
    turn.effects.save_in_chat("rounds", {"log": turn.chat.log_id, "count": rounds})
    if rounds >= limit and (rounds - limit) % NOTICE_EVERY == 0:
        text = f"Long session: {rounds} model requests. Loops get likelier as a chat grows; consider a new chat."
        turn.effects.warn_user(Notice("Long session: consider a new chat", text))
