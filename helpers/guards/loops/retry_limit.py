"""The last limit on our own retries. It rests on no other guard, so it holds when one of them has failed."""

from dataclasses import dataclass

from ...host import internals
from ...host.notices import Notice
from ...host.tool_call import Failure
from ..turn import Turn

_MODELS, _RESENDS = 2, 5
"""Each of two models may use up `give_up_after`, and a few requests are sent again through no fault of theirs."""


@dataclass
class Retries:
    in_a_row: int = 0
    last_step: int = -1
    hosts_errors: int = 0


def note_hosts_errors(turn: Turn, failure: Failure) -> None:
    turn.for_message(Retries).hosts_errors = internals.error_count(turn.agent.raw)


def count(turn: Turn, failure: Failure) -> None:
    if not failure.is_our_retry:
        return
    retries, step, limit = turn.for_message(Retries), turn.agent.step_number, turn.settings.give_up_after
    # The host takes our retry for an error that was handled, and would give a failing server new tries without end.
    internals.set_error_count(turn.agent.raw, retries.hosts_errors)
    retries.in_a_row, retries.last_step = retries.in_a_row + 1 if step == retries.last_step + 1 else 1, step
    if limit and retries.in_a_row > _MODELS * limit + _RESENDS:
        text = f"Misformat Guard stopped this turn after {retries.in_a_row} requests in a row that led to nothing."
        turn.effects.end_turn_with_error(Notice(f"Turn stopped after {retries.in_a_row} retries", text))
