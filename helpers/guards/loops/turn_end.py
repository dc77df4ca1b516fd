"""Count how a turn ended, and tell whoever started it if it failed. To a program, any returned text is a success."""

from ...core.work import stock
from ...host.run import Caller, RunEnd
from ...store.entries import TurnEnd
from .. import recap
from ..replies import answers
from ..turn import Turn
from . import give_up, stopping


def count(turn: Turn, end: RunEnd) -> None:
    """Counts how the turn ended, unless we stopped it: our own stop is counted with its event.

    An error counts as a stop only if the host's breaker raised it, since any other is not the model's fault.
    """
    if end.has_answer and not stopping.shown(turn):
        called_tool = any(each.action.tool != stock.RESPONSE for each in recap.tried(turn))
        turn.effects.count_turn(TurnEnd.ANSWERED if called_tool else TurnEnd.WITHOUT_TOOL)
    elif end.has_failed and turn.for_step(give_up.Counted).is_counted and not stopping.due(turn):
        turn.effects.count_turn(TurnEnd.STOPPED)


def report(turn: Turn, end: RunEnd) -> None:
    stop, announced = stopping.shown(turn), turn.for_step(answers.Announced).text
    if not (stop or announced) or not end.has_answer or turn.superiors:
        return
    is_persons = end.caller is Caller.PERSON
    if is_persons and (turn.chat.open_pages or not stop):
        return
    reason = turn.mask.text(stop.event.note if stop else f"the model announced a step and made no call: {announced}")
    if not is_persons and turn.settings.stop_is_failure:
        turn.effects.fail_run(end, f"Misformat Guard stopped this turn: {reason}")
    turn.effects.notify_user(f"A turn was stopped in the chat {turn.mask.title(turn.chat.name)}: {reason}")
