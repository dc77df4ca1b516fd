"""Tell the user when a chat has grown long."""

from ...host.lines import Line
from ...host.model_call import ModelCall
from ..decisions import Decisions, Remember, Tell
from ..turn import Turn

NOTICE_EVERY = 50


def count_round(turn: Turn, call: ModelCall) -> Decisions:
    if not (limit := turn.settings.degeneracy.max_rounds):
        return None
    known = turn.chat.load("rounds") or {}
    rounds = known["count"] + 1 if known.get("log") == turn.chat.log_id else 1
    counted = Remember("rounds", {"log": turn.chat.log_id, "count": rounds})
    if rounds < limit or (rounds - limit) % NOTICE_EVERY:
        return counted
    text = f"Long session: {rounds} model requests. Loops get likelier as a chat grows; consider a new chat."
    return counted, Tell(Line("Long session: consider a new chat", text))
