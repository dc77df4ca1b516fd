"""End a turn that has a goal when the model answers in plain text twice in a row.

While a goal is active, `response` ends no turn. The bare host ends it at the first reply that is no call, but we turn
such a reply into a call to `response`, so without this guard the turn would go on for ever.
"""

from dataclasses import dataclass

from ...core.verdict import Answer, Fix
from ...host import parser
from ...host.model_call import ModelCall
from ...host.tool_call import Dispatch
from ..replies import accepting
from ..turn import Turn
from ..work import unfinished_work


@dataclass
class Answers:
    last_was_ours: bool = False


def let_second_through(turn: Turn, call: ModelCall) -> None:
    if turn.for_message(Answers).last_was_ours and _answer_that_we_made(turn):
        turn.effects.allow_repeat()


def end_at_second(turn: Turn, dispatch: Dispatch) -> None:
    answers, answer = turn.for_message(Answers), _answer_that_we_made(turn)
    if answer and answers.last_was_ours:
        event = unfinished_work.not_done(turn) if turn.settings.report_unfinished else None
        turn.effects.end_turn(dispatch, answer)
        if event:
            turn.effects.add_under_answer(None if unfinished_work.is_json(answer) else dispatch, event.note, event)
    answers.last_was_ours = bool(answer)


def _answer_that_we_made(turn: Turn) -> str | None:
    """Returns this step's answer if the host could not have read it as a call."""
    if not (accepted := accepting.current(turn)) or accepted.answer is None:
        return None
    if isinstance(accepted.verdict, Answer):
        return accepted.answer
    host_reads_it = accepted.verdict.fixes <= {Fix.TRAILING} or parser.parse(accepted.judged.raw[:64_000]) is not None
    return None if host_reads_it else accepted.answer
