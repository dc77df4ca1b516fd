"""Put an accepted reply in the place of the raw one, so that history, the page and the tool get one clean text."""

from dataclasses import dataclass, field, replace

from ...core.verdict import Answer, Call, Refusal, encodable
from ...core.work import stock
from ...core.work.journal import Fate
from ...host.history import History
from ...host.messages import NewMessage
from ...host.model_call import ModelCall, NativeResult
from ...host.page import Page
from ...host.tool_call import Dispatch, ToolCall
from ...review import explain
from ..outcomes import Block, JudgedReply
from ..turn import Turn
from . import advice, answers, retrying


@dataclass(frozen=True)
class Accepted:
    judged: JudgedReply
    verdict: Call | Answer
    clean: str
    """What history and the tool get."""
    answer: str | None
    host_misreads: bool
    """The host has drawn something else from the raw text."""


@dataclass
class Acceptance:
    accepted: Accepted | None = None
    waiting: list[JudgedReply] = field(default_factory=list)
    """The provider's function calls that have not reached their tools yet."""
    was_one_refused: bool = False


@dataclass
class LastSent:
    text: str = ""


def current(turn: Turn) -> Accepted | None:
    """Returns the text reply that this step has accepted, if there is one."""
    return turn.for_step(Acceptance).accepted


async def accept(turn: Turn, event: ModelCall | Dispatch, replies: tuple[JudgedReply, ...]) -> None:
    if retrying.current(turn):
        turn.for_message(LastSent).text = ""
    if isinstance(event, ModelCall) and (native := event.native_result):
        _accept_native(turn, native, replies)
    else:
        await _accept_text(turn, event, _cleaned(turn, replies[0]))
    for judged in replies:
        turn.effects.record_reply(judged, event.model)


async def redraw(turn: Turn, event: None) -> None:
    """Draws the clean text again, because later hosts draw the raw text once more after our correction."""
    if (accepted := current(turn)) and accepted.host_misreads:
        await _draw(turn, accepted)


def block_refused(turn: Turn, call: ToolCall) -> Block | None:
    """Gives a refused function call the reason as its result. The others in its reply run, as they would without us."""
    batch = turn.for_step(Acceptance)
    if not batch.waiting:
        return None
    if isinstance(refusal := batch.waiting.pop(0).verdict, Refusal):
        batch.was_one_refused, reason = True, explain(refusal, turn.label)
        result = advice.for_refusal(turn, refusal, is_native=True)
        return Block(
            f"{turn.agent.prompt('only_this_call')} {result}",
            f"Not run: {reason}.",
            reason,
            None,
            Fate.REFUSED,
            refusal=refusal,
        )
    if call.name == stock.RESPONSE and batch.was_one_refused:
        reason = "an earlier call in the same reply did not run"
        return Block(turn.agent.prompt("answer_too_early"), f"Answer held back: {reason}.", reason, None, Fate.REFUSED)
    return None


def record_start(turn: Turn, call: ToolCall) -> None:
    """Records that the call runs. This comes after every other plugin's hook, so nothing can keep it back now."""
    if not call.is_blocked:
        turn.effects.record_started()


def mask_reply(turn: Turn, message: NewMessage) -> None:
    """Masks a secret that the model typed. A repair escapes its quotes, and the host masks it only unescaped."""
    if current(turn) and message.text is not None:
        turn.effects.rewrite(message, turn.chat.masked(message.text))


def tidy_log(turn: Turn, event: None) -> None:
    if accepted := current(turn):
        page, details = Page(turn.agent.raw), accepted.clean if turn.settings.update_log else accepted.judged.raw
        if accepted.answer:
            page.set_bubble(accepted.answer)
        page.set_step(turn.chat.masked(details), explain(accepted.verdict))


def _cleaned(turn: Turn, judged: JudgedReply) -> Accepted:
    assert not isinstance(judged.verdict, Refusal)
    settings, raw, verdict = turn.settings, judged.raw, answers.completed(turn, judged, judged.verdict)
    call = verdict if isinstance(verdict, Call) else stock.answer_call(verdict.text)
    # The host's parser splits an escaped emoji in two.
    misreads = call is not judged.verdict or bool(call.fixes) or "\\u" in raw or raw != encodable(raw)
    plain = call.to_json() if misreads else raw
    clean = call.to_json(settings.indent, settings.minify) if settings.beautify_enabled else plain
    return Accepted(judged, verdict, clean, stock.answer_of(call), misreads)


async def _accept_text(turn: Turn, event: ModelCall | Dispatch, accepted: Accepted) -> None:
    page, history = Page(turn.agent.raw), History(turn.agent.raw)
    judged, verdict, clean = accepted.judged, accepted.verdict, accepted.clean
    is_mended = isinstance(verdict, Call) and bool(verdict.fixes)
    retrying.finish(turn)
    if isinstance(event, Dispatch):
        stored = event.reply
        event.rewrite(clean)
        if is_mended or not isinstance(verdict, Call):
            history.rewrite_reply(stored, clean)
    elif result := event.text_result:
        _allow_if_new(turn, result.text if result.text.strip() and not judged.reply.cuts else judged.raw)
        result.rewrite(clean, turn.chat.masked(clean))
        if is_mended or judged.reply.cuts:
            history.replay_next()
    turn.for_step(Acceptance).accepted = accepted
    if accepted.host_misreads or judged.reply.cuts:
        await _draw(turn, accepted)
    if accepted.answer and not page.has_bubble and isinstance(verdict, Call):
        # The response tool also takes `message`, for which the host draws no bubble.
        await page.show(replace(verdict, args=stock.answer_call(accepted.answer).args).to_json())
    if isinstance(event, Dispatch) and turn.settings.beautify_enabled:
        tidy_log(turn, None)


def _accept_native(turn: Turn, result: NativeResult, replies: tuple[JudgedReply, ...]) -> None:
    calls = [judged.verdict for judged in replies if isinstance(judged.verdict, Call)]
    retrying.finish(turn)
    turn.for_step(Acceptance).waiting = list(replies)
    for native, judged in zip(result.calls, replies, strict=True):
        if isinstance(judged.verdict, Call) and judged.verdict.fixes:
            native.rewrite(judged.verdict)
    # The host compares only the text beside the calls, which may be the same for different ones.
    _allow_if_new(turn, "".join(judged.raw for judged in replies))
    if fixes := frozenset().union(*(call.fixes for call in calls)):
        result.refresh_text()
        Page(turn.agent.raw).set_step(turn.chat.masked(result.text), explain(replace(calls[0], fixes=fixes)))


async def _draw(turn: Turn, accepted: Accepted) -> None:
    page = Page(turn.agent.raw)
    await page.show(accepted.clean)
    if accepted.answer is None:
        page.withdraw_bubble()
    page.set_step(turn.chat.masked(accepted.clean), explain(accepted.verdict))


def _allow_if_new(turn: Turn, text: str) -> None:
    """Keeps two replies that differed from becoming a repeat, in the host's eyes, by being tidied."""
    sent = turn.for_message(LastSent)
    if text != sent.text:
        turn.effects.allow_repeat()
    sent.text = text
