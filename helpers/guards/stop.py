"""End a turn with a visible answer, for any guard that has set `monologue.stop`.

The next model call is replaced by the message, and its dispatch by returning that message.
A `response` call would not stop an agent that has a goal; an exception would look like a crash.
"""

from ..core.calls import stock
from ..core.prose import open_end
from ..host import family
from ..host.model_call import ModelCall
from ..host.tool_call import Dispatch
from . import recap
from .boundary import async_hook, contained, hook
from .state import StopKind
from .turn import Turn


@async_hook()
async def instead_of_model_call(turn: Turn, call: ModelCall) -> None:
    if (stop := turn.monologue.stop) and call.is_main:
        notice = turn.agent.prompt(f"stop.{stop.kind}", **stop.details)
        if stop.advice:
            notice += f"\n\n{turn.agent.prompt(stop.advice)}"
        with contained(turn.agent.raw, "stop.recap"):
            notice += f"\n\n{recap.for_user(turn)}"
        if stop.kind == StopKind.UNUSABLE and turn.monologue.partial_answer:
            notice = f"{incomplete(turn, turn.monologue.partial_answer)}\n\n{notice}"
        turn.history.remove(
            turn.monologue.retry.messages if turn.monologue.retry and turn.settings.retry_style == "fresh" else []
        )
        turn.step.stop_notice = notice
        turn.monologue.stop = None
        reply = stock.answer_call(notice, headline=stock.STOP_HEADLINE).to_json()
        call.answer_with(reply)
        turn.history.replay_next()
        await turn.page.show(reply)


@hook()
def instead_of_tools(turn: Turn, dispatch: Dispatch) -> None:
    if turn.step.stop_notice:
        dispatch.end_turn(turn.step.stop_notice)
        turn.page.set_bubble(turn.step.stop_notice, finished=True)
        for superior in family.chain(turn.agent.raw)[1:2]:
            Turn(superior).step.subordinate_stopped = True
            if turn.monologue.last_delegated:
                turn.spending.deepest = family.depth(superior)
    elif (accepted := turn.step.accepted) and accepted.ends_turn and accepted.answer:
        dispatch.end_turn(accepted.answer)
        turn.page.set_bubble(accepted.answer, finished=True)


def incomplete(turn: Turn, answer: str) -> str:
    """The mark goes first: a reader, or a superior, may act on the answer before reaching its end."""
    return f"{turn.agent.prompt('incomplete')}\n\n{open_end.with_fence_closed(answer)}"
