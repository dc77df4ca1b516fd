"""Judge each reply before the host acts on it. This is where a reply is repaired or refused."""

import asyncio
from dataclasses import dataclass, replace

from ...core.replies.json import strict
from ...core.replies.prose import leftovers
from ...core.replies.reading import strict_call
from ...core.replies.reply import Reply
from ...core.verdict import Answer, Call, Cause, Fix, Refusal
from ...host.model_call import ModelCall
from ...host.tool_call import Dispatch, ToolResult
from ..faults import contained
from ..outcomes import Accept, JudgedReply, Outcome, for_verdict
from ..turn import Turn
from . import accepting, answers, continuation, retrying, streaming, text_around_call, utility


@dataclass
class AsSent:
    """The step's reply as the model sent it, before any other plugin could change it."""

    reply: Reply | None = None


def note_as_sent(turn: Turn, call: ModelCall) -> None:
    """Keeps the reply for the safety net, before the host's own repair can complete a call that was cut off."""
    if result := call.text_result:
        turn.for_step(AsSent).reply = streaming.as_read(turn, result)


async def text_reply(turn: Turn, call: ModelCall) -> Outcome | None:
    """Judges a reply that came as text. If it cannot be used as it is, a model or the user may be asked about it."""
    if not (result := call.text_result) or accepting.current(turn):
        return None
    judged = answers.as_next_part(turn, await _read(turn, streaming.as_read(turn, result)))
    text_around_call.learn(turn, judged)
    if better := await _ask_a_model(turn, judged, call):
        return for_verdict(better)
    return await text_around_call.ask_user(turn, judged) or for_verdict(judged)


async def native_calls(turn: Turn, model_call: ModelCall) -> Outcome | None:
    """Fits a provider's own function calls to their tools. Their format is the provider's, and needs no repair."""
    if not (result := model_call.native_result):
        return None
    calls, asked = [native.call for native in result.calls], retrying.last_refusal(turn)
    replies = [
        Reply(text, answers=asked, earlier=_earlier(turn, text)).with_facts_of(turn.journal, turn.author)
        for text in map(Call.to_json, calls)
    ]
    verdicts = await asyncio.to_thread(lambda: list(map(turn.reviewer.check, replies, calls)))
    batch = tuple(JudgedReply(reply, verdict, is_native=True) for reply, verdict in zip(replies, verdicts, strict=True))
    return Accept(batch) if len(batch) > 1 else for_verdict(batch[0])


async def safety_net(turn: Turn, dispatch: Dispatch) -> Outcome | None:
    """Judges a reply that has reached the tools unjudged, or that another plugin has changed since."""
    raw, accepted = dispatch.reply, accepting.current(turn)
    if raw is None or (accepted and raw == accepted.clean):
        return None
    if accepted and (call := strict_call(raw, turn.tools)) and not call.fixes:
        # Another plugin has laid our JSON out afresh, perhaps with escapes that the host misreads.
        turn.effects.rewrite(dispatch, call.to_json())
        return None
    judged = None if accepted else await _read_as_sent(turn, raw)
    judged = judged or await _read(turn, Reply(raw))
    return for_verdict(await _ask_a_model(turn, judged) or judged)


async def _read_as_sent(turn: Turn, dispatched: str) -> JudgedReply | None:
    """Judges the model's own text, if it was broken and something has mended it on the way to the tools.

    Returns None if we find no call in it, since the other plugin may read a form that we do not.
    """
    sent = turn.for_step(AsSent).reply
    if not sent or sent.text.strip() == dispatched.strip() or strict.parsed(sent.text) is not None:
        return None
    judged = await _read(turn, sent)
    verdict = judged.verdict
    is_foreign = isinstance(verdict, Refusal) and verdict.cause in (Cause.UNREADABLE, Cause.UNFINISHED)
    return None if is_foreign or isinstance(verdict, Answer) else judged


def say_what_ran(turn: Turn, result: ToolResult) -> None:
    """Tells the model when only the first of its calls has run."""
    verdict = accepted.verdict if (accepted := accepting.current(turn)) else None
    if isinstance(verdict, Call) and Fix.FIRST_OF_SEVERAL in verdict.fixes and not result.ends_turn:
        turn.effects.add_text(result, turn.agent.prompt("first_only"))


async def _read(turn: Turn, reply: Reply) -> JudgedReply:
    """Adds to the reply what the chat knows about it, and reads it off the event loop."""
    reply = replace(
        reply,
        answers=retrying.last_refusal(turn),
        narrates=text_around_call.narrates(turn),
        earlier=_earlier(turn, reply.text),
    ).with_facts_of(turn.journal, turn.author)
    return JudgedReply(reply, await asyncio.to_thread(turn.reviewer.read, reply))


def _earlier(turn: Turn, text: str) -> list[str]:
    """Returns what the model has been shown, if that can bear on the verdict. A look through the history takes time."""
    if leftovers.may_have_wrapper(text):
        return [*turn.agent.texts_shown, turn.agent.system_prompt]
    # An envelope in strict JSON is never taken for a copy.
    return [] if isinstance(value := strict.parsed(text), dict) and "tool_name" in value else turn.agent.texts_shown


async def _ask_a_model(turn: Turn, judged: JudgedReply, call: ModelCall | None = None) -> JudgedReply | None:
    """Has the utility model mend an unreadable reply, or the chat model finish one that was cut off."""
    if not turn.settings.watch_only:
        with contained("judging.ask_a_model", turn.agent.raw):
            mended = await utility.mend(turn, judged)
            return mended if mended or call is None else await continuation.complete(turn, call, judged)
    return None
