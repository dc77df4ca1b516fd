"""Judge each reply before the host dispatches it, and again if one reaches the tools unjudged."""

import asyncio
import functools
from dataclasses import replace
from typing import Any

from .. import json_repair_library, records
from ..boundary import async_hook, contained, hook
from ..core import proposal
from ..core.judge import judge, strict_call
from ..core.verdict import Answer, Call, Cause, Refusal, Verdict, encodable, join_surrogates
from ..host import model
from ..host.turn import Retry, Turn
from ..review import explain
from ..state import Accepted
from . import beautify, refusal, utility

_ON_LOOP_CHARACTERS = 32_000


@async_hook(lambda settings: settings.primary_cascade_enabled)
async def after_model_call(turn: Turn, data: dict[str, Any]) -> None:
    if turn.step.stop or not model.is_main_call(data) or not (result := model.text_result(data)):
        return
    stream = turn.step.stream
    reasoning = "" if stream and stream.splitter.reasoning_is_think_block else result.reasoning
    raw = result.response if result.response.strip() else reasoning
    verdict = await _resolve(turn, result.response, reasoning, model.is_cut_off(result))
    if isinstance(verdict, Refusal):
        refusal.refuse(turn, result.response, verdict, result.provider_model_key)
        data["exception"] = Retry(verdict.cause.phrase)
        return
    clean = _clean_text(turn, raw, verdict)
    model.rewrite(result, clean, turn.masked(clean))
    if isinstance(verdict, Call) and verdict.fixes:
        turn.replay_history_next()
    # Replies that differed must not become a repeat by being tidied.
    if raw != turn.monologue.last_reply:
        turn.allow_repeat()
    turn.monologue.last_reply = raw
    await _announce(turn, raw, clean, verdict, result.provider_model_key)


@async_hook(lambda settings: settings.process_tools_fallback)
async def before_tools(turn: Turn, data: dict[str, Any]) -> None:
    raw, accepted = model.argument(data, "msg", 1), turn.step.accepted
    if turn.step.stop or not isinstance(raw, str) or (accepted and raw == accepted.clean):
        return
    if accepted and (call := strict_call(raw, turn.tools)) and not call.fixes:
        # Another plugin has laid our JSON out afresh, perhaps with escapes that the host misreads.
        model.set_argument(data, "msg", 1, call.to_json())
        return
    verdict = await _resolve(turn, raw, "", cut_off=False)
    if isinstance(verdict, Refusal):
        refusal.refuse(turn, raw, verdict, in_history=True)
        data["result"] = None
        return
    clean = _clean_text(turn, raw, verdict)
    model.set_argument(data, "msg", 1, clean)
    if isinstance(verdict, Answer) or verdict.fixes:
        turn.rewrite_reply(raw, clean)
    await _announce(turn, raw, clean, verdict)
    beautify.tidy_log(turn.agent)


@hook()
def mask_in_history(turn: Turn, content_data: dict[str, Any]) -> None:
    """A repair escapes the quotes in a secret that the model typed, and the host masks it only unescaped."""
    if turn.step.accepted and isinstance(content_data["content"], str):
        content_data["content"] = turn.masked(content_data["content"])


async def _resolve(turn: Turn, text: str, reasoning: str, cut_off: bool) -> Verdict:
    settings, monologue = turn.settings, turn.monologue
    # The stream has been watched for loops already, under the user's settings.
    options = {"cut_off": cut_off, "use_dialects": settings.dialects_enabled, "find_loops": False}
    read = functools.partial(judge, text, turn.tools, reasoning=reasoning, **options)
    verdict = await asyncio.to_thread(read) if len(text) + len(reasoning) > _ON_LOOP_CHARACTERS else read()
    if isinstance(verdict, Answer) and settings.plain_text == "thought":
        verdict = Refusal(Cause.PLAIN_TEXT)
    if not isinstance(verdict, Refusal):
        monologue.misformats_in_a_row = monologue.utility_calls_in_a_row = 0
        return verdict
    monologue.misformats_in_a_row += 1
    if proposal.is_wanted(text, verdict):
        # A fault in a proposer leaves the refusal standing.
        with contained(turn.agent, "repair.propose"):
            return await _propose(turn, join_surrogates(text)) or verdict
    return verdict


async def _propose(turn: Turn, text: str) -> Call | None:
    settings = turn.settings
    if settings.json_repair_enabled:
        call = await asyncio.to_thread(json_repair_library.propose, text, turn.tools, settings.use_standard_mode)
        if call:
            return call
    return await utility.propose(turn, text)


def _clean_text(turn: Turn, raw: str, verdict: Call | Answer) -> str:
    settings = turn.settings
    call = verdict if isinstance(verdict, Call) else Call("response", {"text": verdict.text})
    if settings.beautify_enabled:
        return call.to_json(settings.indent, settings.minify)
    return raw if _host_reads_right(raw, verdict) else call.to_json()


def _host_reads_right(raw: str, verdict: Call | Answer) -> bool:
    """The host's parser splits an escaped emoji in two."""
    return isinstance(verdict, Call) and not verdict.fixes and "\\u" not in raw and raw == encodable(raw)


async def _announce(turn: Turn, raw: str, clean: str, verdict: Call | Answer, model_name: str = "") -> None:
    answer: str | None
    if isinstance(verdict, Answer):
        answer = verdict.text
    else:
        answer = verdict.args.get("text", verdict.args.get("message")) if verdict.name == "response" else None
    turn.step.accepted = Accepted(raw, clean, explain(verdict), answer)
    if not _host_reads_right(raw, verdict):
        if answer is None:
            turn.page.withdraw_bubble("A draft answer was withdrawn: the reply was a call to another tool.")
        await turn.page.show(clean)
        turn.page.set_step(turn.masked(clean), explain(verdict))
    if answer and not turn.page.has_bubble:
        # The response tool also takes `message`, for which the host draws no bubble.
        await turn.page.show(replace(verdict, args={"text": answer}).to_json() if isinstance(verdict, Call) else clean)
    records.reply(turn, raw, verdict, model_name)
