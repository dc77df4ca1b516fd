"""Read a reply without json_repair and without the checks on calls, for programs that only want it read."""

from dataclasses import replace

from . import runaway
from .catalog import STOCK_TOOLS, Catalog
from .replies import partial, reading
from .replies.calls.shape import lacks_arguments
from .replies.prose import open_end
from .replies.reply import is_cut_off
from .verdict import MAX_BYTES, Answer, Call, Cause, Refusal, Verdict
from .work import stock, suspects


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
    verdict = reading.read(text, catalog, reasoning=reasoning, use_dialects=use_dialects)
    if verdict == Refusal(Cause.TOO_LARGE):
        return verdict
    if cut_off:
        return Refusal(Cause.CUT_OFF)
    if isinstance(verdict, Call):
        if lacks_arguments(verdict, catalog):
            return Refusal(Cause.NO_ARGUMENTS, call=verdict)
        return next(suspects.lost_paths(verdict), verdict)
    if find_loops and verdict != Refusal(Cause.TOO_DEEP):
        watch = runaway.Watch(stock.OWN_TOOLS, catalog=catalog)
        ends_in_loop = is_cut_off(verdict) and runaway.ends_in_loop(partial.answer(text, catalog) or "")
        if ends_in_loop or runaway.find(text if text.strip() else reasoning[:MAX_BYTES], watch):
            return Refusal(Cause.DEGENERATE)
    if isinstance(verdict, Answer):
        return replace(verdict, is_cut_off=open_end.in_fence(verdict.text.strip()))
    return reading.with_its_cause(text, verdict)
