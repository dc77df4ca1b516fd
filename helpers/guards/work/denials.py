"""Block a call that would do what the user has denied since their last message, whichever agent makes it."""

from ...core.work import denials
from ...core.work.journal import Fate
from ...host.notices import Decision
from ...host.tool_call import ToolCall
from ..outcomes import Block
from ..replies import accepting
from ..turn import Turn
from . import journaling


def block(turn: Turn, call: ToolCall) -> Block | None:
    if not (entry := journaling.current(turn)):
        return None
    accepted, denied = accepting.current(turn), Decision.DENIED
    is_denied = bool(accepted and accepted.judged.is_denied)
    earlier = (each.action for each in turn.journal.entries if each.fate == Fate.DENIED)
    if not is_denied and not any(denials.covers(each, entry.action) for each in earlier):
        return None
    result = f"Not run. {turn.agent.prompt('degenerate.denied')} {turn.agent.prompt('degenerate.heed_user')}"
    # Only the call that the user saw is a denial. The other commands in a script that repeats it were never denied.
    fate = Fate.DENIED if is_denied else Fate.BLOCKED
    return Block(result, f"{denied.phrase}.", denied.reason, None, fate, denied)
