"""The reviewer without json_repair and without the checks on calls, for programs that only want a reply read."""

from .catalog import STOCK_TOOLS, Catalog
from .reviewer import BasicReviewer, Reply, Rules
from .verdict import MAX_BYTES, Call, Cause, Refusal, Verdict


def judge(
    text: str,
    catalog: Catalog = STOCK_TOOLS,
    *,
    reasoning: str = "",
    cut_off: bool = False,
    use_dialects: bool = True,
    find_loops: bool = True,
) -> Verdict:
    """Returns the verdict on one reply. `cut_off` says that the host reported the model hitting its token limit."""
    rules = Rules(use_dialects=use_dialects, check_calls=False, nudge_unfinished=False, find_loops=find_loops)
    reviewer = BasicReviewer(rules, catalog)
    verdict = reviewer.read(Reply(text, reasoning, cut_off))
    if verdict == Refusal(Cause.TOO_LARGE):
        return verdict
    if cut_off:
        return Refusal(Cause.CUT_OFF)
    may_loop = not isinstance(verdict, Call) and verdict != Refusal(Cause.TOO_DEEP)
    if may_loop and reviewer.runaway(text if text.strip() else reasoning[:MAX_BYTES]):
        return Refusal(Cause.DEGENERATE)
    return verdict
