"""Judge each reply before the host dispatches it, and again if one reaches the tools unjudged."""

import asyncio
from dataclasses import replace

from ...core import proposal
from ...core.calls import stock
from ...core.judge import strict_call
from ...core.verdict import Answer, Call, Fix, Refusal, Verdict, encodable
from ...host import parser
from ...host.model_call import ModelCall
from ...host.tool_call import Dispatch
from ...review import Reply, explain
from .. import records, stop
from ..boundary import async_hook, contained
from ..state import Accepted
from ..turn import Turn
from . import beautify, continuation, refusal, utility


@async_hook(lambda settings: settings.primary_cascade_enabled)
async def after_model_call(turn: Turn, call: ModelCall) -> None:
    if turn.step.stop_notice or not call.is_main or not (result := call.text_result):
        return
    stream, turn.step.model, result_text = turn.step.stream, result.model, result.text
    reply = stream.as_read(result) if stream else Reply(result.text, result.reasoning, result.is_cut_off)
    reply = replace(reply, answers=turn.monologue.last_refusal)
    text, verdict = reply.text, await _climb(turn, reply)
    if continuation.can_go_on(text, verdict):
        with contained(turn.agent.raw, "continuation.complete"):
            text, verdict = await continuation.complete(turn, call, reply, verdict)
    if isinstance(verdict, Refusal):
        refusal.refuse(turn, text, verdict)
        call.retry()
        return
    refusal.settle(turn)
    if isinstance(verdict, Answer) and verdict.is_cut_off:
        verdict = Answer(stop.incomplete(turn, verdict.text))
    raw = text if text.strip() else reply.reasoning
    clean = _clean_text(turn, raw, verdict)
    result.rewrite(clean, turn.chat.masked(clean))
    if text != reply.text or (isinstance(verdict, Call) and verdict.fixes):
        turn.history.replay_next()
    # Replies that differed must not become a repeat by being tidied.
    sent = result_text if text == reply.text and result_text.strip() else raw
    if sent != turn.monologue.last_reply or turn.monologue.last_blocked:
        turn.history.allow_repeat()
    turn.monologue.last_reply, turn.monologue.last_blocked = sent, False
    if text != reply.text:
        await turn.page.show(clean)
    await _announce(turn, raw, clean, verdict)


@async_hook(lambda settings: settings.process_tools_fallback)
async def before_tools(turn: Turn, dispatch: Dispatch) -> None:
    raw, accepted = dispatch.reply, turn.step.accepted
    if turn.step.stop_notice or raw is None or (accepted and raw == accepted.clean):
        return
    if accepted and (call := strict_call(raw, turn.tools)) and not call.fixes:
        # Another plugin has laid our JSON out afresh, perhaps with escapes that the host misreads.
        dispatch.replace_reply(call.to_json())
        return
    verdict = await _climb(turn, Reply(raw, answers=turn.monologue.last_refusal))
    if isinstance(verdict, Refusal):
        refusal.refuse(turn, raw, verdict, in_history=True)
        dispatch.skip()
        return
    refusal.settle(turn)
    clean = _clean_text(turn, raw, verdict)
    dispatch.replace_reply(clean)
    if isinstance(verdict, Answer) or verdict.fixes:
        turn.history.rewrite_reply(raw, clean)
    await _announce(turn, raw, clean, verdict)
    beautify.tidy_log(turn.agent.raw)


@async_hook()
async def after_last_flush(turn: Turn) -> None:
    """Later hosts draw the raw text once more after our correction."""
    if (accepted := turn.step.accepted) and accepted.is_redrawn:
        await turn.page.show(accepted.clean)
        turn.page.set_step(turn.chat.masked(accepted.clean), accepted.note)
        if accepted.answer is None:
            turn.page.withdraw_bubble()


async def _climb(turn: Turn, reply: Reply) -> Verdict:
    monologue = turn.monologue
    verdict = await asyncio.to_thread(turn.ladder.read, reply)
    if isinstance(verdict, Refusal) or (isinstance(verdict, Call) and Fix.JSON_REPAIR in verdict.fixes):
        monologue.misformats_in_a_row += 1
    else:
        monologue.misformats_in_a_row = monologue.utility_calls_in_a_row = 0
    if proposal.is_wanted(reply.text, verdict):
        # A fault in a proposer leaves the refusal standing.
        with contained(turn.agent.raw, "repair.propose"):
            return await utility.propose(turn, reply) or verdict
    return verdict


def _clean_text(turn: Turn, raw: str, verdict: Call | Answer) -> str:
    settings = turn.settings
    call = verdict if isinstance(verdict, Call) else stock.answer_call(verdict.text)
    if settings.beautify_enabled:
        return call.to_json(settings.indent, settings.minify)
    return raw if _host_reads_right(raw, verdict) else call.to_json()


def _host_reads_right(raw: str, verdict: Call | Answer) -> bool:
    """The host's parser splits an escaped emoji in two."""
    return isinstance(verdict, Call) and not verdict.fixes and "\\u" not in raw and raw == encodable(raw)


def _host_reads_call(raw: str, verdict: Call) -> bool:
    return verdict.fixes <= {Fix.TRAILING} or parser.parse(raw[:64_000]) is not None


async def _announce(turn: Turn, raw: str, clean: str, verdict: Call | Answer) -> None:
    answer = verdict.text if isinstance(verdict, Answer) else stock.answer_of(verdict)
    fixes, monologue = verdict.fixes if isinstance(verdict, Call) else (), turn.monologue
    # Under a goal `response` ends no turn, while the bare host ends it at the first reply that is no call.
    is_made = isinstance(verdict, Answer) or (answer is not None and not _host_reads_call(raw, verdict))
    ends_turn, monologue.made_answer = is_made and monologue.made_answer, is_made
    turn.step.accepted = Accepted(
        raw,
        clean,
        explain(verdict),
        answer,
        not _host_reads_right(raw, verdict),
        ends_turn,
        Fix.FIRST_OF_SEVERAL in fixes,
    )
    if ends_turn:
        turn.history.allow_repeat()
    if turn.step.accepted.is_redrawn:
        if answer is None:
            turn.page.withdraw_bubble()
        await turn.page.show(clean)
        turn.page.set_step(turn.chat.masked(clean), explain(verdict))
    if answer and not turn.page.has_bubble:
        # The response tool also takes `message`, for which the host draws no bubble.
        await turn.page.show(
            replace(verdict, args=stock.answer_call(answer).args).to_json() if isinstance(verdict, Call) else clean
        )
    records.reply(turn, raw, verdict)
