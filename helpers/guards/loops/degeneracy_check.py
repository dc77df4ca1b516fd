"""Text that repeats itself: end a stream that runs away, and keep a call with a looping argument from its tool."""

import asyncio
from dataclasses import dataclass

from ... import cases
from ...core.calls import stock
from ...core.judge import strict_call
from ...core.loops.looping_arguments import Finding
from ...core.loops.periodic_text import Loop
from ...core.verdict import MAX_BYTES, Cause, Refusal
from ...host.lines import Matter, Ruling
from ...host.model_call import ModelCall
from ...host.stream import Listener
from ...host.tool_call import ToolCall
from ...review import Reply
from ...store.entries import EventKind
from .. import recap
from ..decisions import AskUser, Block, Count, Decision, Decisions, Incident, Judged, Listen, Record, Tell
from ..replies import refusal
from ..turn import Turn

_PREVIEW = 400


@dataclass
class Loops:
    spares_answer: bool = False
    """An answer harms nothing, so the model that sends it again is believed."""
    answer_blocked: bool = False
    unjudged: int = 0


def listen(turn: Turn, call: ModelCall) -> Listen:
    settings, loops, retry = turn.settings, turn.for_message(Loops), turn.pending.retry
    loops.spares_answer = retry is not None and retry.number == 1 and retry.asked.refusal.cause == Cause.DEGENERATE
    loops.unjudged += 1

    def is_call(text: str) -> bool:
        found = strict_call(text, turn.tools)
        return found is not None and found.name != stock.NATIVE_BATCH

    return Listen(
        Listener(
            lambda: turn.ladder.watch(loops.spares_answer),
            is_call if settings.primary_cascade_enabled or settings.process_tools_fallback else None,
            # Only the refusal counts a retry. If ours went missing once, cutting again would loop without end.
            may_cut=loops.unjudged == 1,
            coalesces=settings.stream_coalescing,
        )
    )


async def runaway(turn: Turn, call: ModelCall) -> Decisions:
    loops, stream, decided = turn.for_message(Loops), turn.step.stream, None
    if stream and stream.cause:
        channel = stream.reasoning if stream.reasoning.loop else stream.reply
        decided = _cut(turn, channel.name, channel.text, channel.loop)
    elif not stream and (result := call.text_result):
        for name, text in (("reasoning", result.reasoning), ("reply", result.text)):
            if not decided and (loop := await asyncio.to_thread(turn.ladder.runaway, text)):
                decided = _cut(turn, name, text, loop)
    loops.unjudged = 0
    return decided


def _cut(turn: Turn, place: str, text: str, loop: Loop | None) -> tuple[Decision, ...]:
    if loop is None:
        case = cases.limit("characters in a reply", MAX_BYTES, len(text))
        return (refusal.decide(turn, Judged(Reply(text), Refusal(Cause.TOO_LARGE), case=case)),)
    case = cases.runaway(text, turn.for_message(Loops).spares_answer, turn.ladder.rules)
    judged = Judged(Reply(text), Refusal(Cause.DEGENERATE), case=case)
    return Incident("", place, loop, text, "cut"), refusal.decide(turn, judged)


def check_call(turn: Turn, call: ToolCall) -> Decisions:
    loops, mode, tool = turn.for_message(Loops), turn.settings.degeneracy.mode, call.name
    # A call inside `parallel` was judged with its batch.
    finding = turn.ladder.looping_argument(tool, call.args) if turn.agent.is_in_loop else None
    if finding is None or (tool == stock.RESPONSE and (loops.answer_blocked or loops.spares_answer)):
        return None
    matter, case = _matter(turn, finding), cases.argument(tool, call.args, turn.ladder.rules)

    def settled(ruling: Ruling) -> tuple[Decision, ...]:
        incident = Incident(tool, finding.argument, finding.loop, finding.text, ruling)
        if ruling.runs:
            return (incident,)
        loops.answer_blocked = tool == stock.RESPONSE and not ruling.is_users
        result = turn.agent.prompt("degenerate.result", what=matter.what, why=turn.agent.prompt(f"degenerate.{ruling}"))
        advice = turn.agent.prompt("degenerate.heed_user" if ruling.is_users else "degenerate.advice")
        return Block(f"{result} {advice}", f"{ruling.phrase}.", matter.what, case, ruling.is_users), incident

    def answered(ruling: Ruling) -> Decisions:
        return Record(EventKind.QUESTION, ruling, f"{ruling.phrase}. {matter.what}", case, tool=tool), *settled(ruling)

    if mode == "ask":
        return Count("degenerate_calls"), AskUser(matter, answered)
    ruling = Ruling.WARNED if mode == "warn" else Ruling.REFUSED
    return Count("degenerate_calls"), Tell(matter.line(ruling.phrase)), *settled(ruling)


def _matter(turn: Turn, finding: Finding) -> Matter:
    """It is shown in other chats too."""
    is_answer = finding.tool == stock.RESPONSE
    return Matter(
        f"{'the answer' if is_answer else 'a call'} looks like a loop",
        f"{turn.label(finding.tool)}: the argument {turn.label(finding.argument)} {finding.loop.describe()}",
        "" if is_answer else recap.subject(turn, finding.tool, finding.args),
        "…" + turn.screen.text(finding.text)[-_PREVIEW:],
    )
