"""Under a goal `response` ends no turn, while the bare host ends it at the first reply that is no call.

So a second reply in a row that is an answer only through us ends the turn.
"""

from dataclasses import dataclass

from ...core.verdict import Answer, Fix
from ...host import parser
from ...host.model_call import ModelCall
from ...host.tool_call import Dispatch
from ..decisions import AllowRepeat, EndTurn
from ..turn import Turn


@dataclass
class Answers:
    last_was_made: bool = False


def let_second_through(turn: Turn, call: ModelCall) -> AllowRepeat | None:
    return AllowRepeat() if turn.for_message(Answers).last_was_made and _made_answer(turn) else None


def end_at_second(turn: Turn, dispatch: Dispatch) -> EndTurn | None:
    answers, answer = turn.for_message(Answers), _made_answer(turn)
    is_second, answers.last_was_made = answers.last_was_made, bool(answer)
    return EndTurn(answer) if answer and is_second else None


def _made_answer(turn: Turn) -> str | None:
    if not (accepted := turn.step.accepted) or accepted.answer is None:
        return None
    if isinstance(accepted.verdict, Answer):
        return accepted.answer
    host_reads_it = accepted.verdict.fixes <= {Fix.TRAILING} or parser.parse(accepted.judged.raw[:64_000]) is not None
    return None if host_reads_it else accepted.answer
