"""Carry a decision out."""

from typing import Any

from ...core.calls import stock
from ...host import questions, run
from ...host.history import History
from ...host.lines import Line, Ruling
from ...host.model_call import ModelCall
from ...host.page import Page
from ...host.tool_call import ToolCall
from .. import decisions as d
from ..faults import contained
from ..turn import Turn
from . import asking, records, replies, streaming


async def carry_out(turn: Turn, event: Any, decision: d.Decision) -> d.Decisions:
    """Returns what the guard decides next, once it has the answer that it asked for."""
    page, history = Page(turn.agent.raw), History(turn.agent.raw)
    match decision:
        case d.Accept():
            await replies.accept(turn, event, decision)
        case d.AcceptNative():
            replies.accept_native(turn, event, decision)
        case d.AskAgain():
            replies.ask_again(turn, event, decision)
        case d.Redraw():
            await replies.redraw(turn, decision)
        case d.Resend(line):
            page.close_step_unused("")
            page.withdraw_bubble()
            if line:
                page.tell(line)
            event.retry()
        case d.Continue() | d.Propose():
            with contained(turn.agent.raw, "asking"):
                return await asking.for_better(turn, event, decision) or decision.otherwise
            return decision.otherwise
        case d.AskUser(matter, then):
            # A question that cannot be put is no permission.
            ruling = Ruling.NOBODY
            with contained(turn.agent.raw, "questions.ask"):
                ruling = await questions.ask(turn.agent, matter, turn.settings.degeneracy.ask_seconds)
            return then(ruling)
        case d.Block():
            _block(turn, event, decision)
        case d.Warn(text, line, record) if not turn.pending.stop:
            replies.warn(turn, text, line)
            return record
        case d.Stop() if not turn.pending.stop:
            turn.pending.stop = decision
            return decision.record
        case d.HandOver():
            _hand_over(turn, decision)
        case d.HandBack(line, has_failed):
            # The counts against the chat's own model come back with it.
            turn.pending.hand_over, turn.pending.has_other_failed = None, has_failed
            turn.pending.hand_overs -= has_failed
            history.replay_next()
            page.warn(line) if has_failed else page.tell(line)
        case d.UseModel(model):
            event.use(model)
        case d.FailRun(reason):
            event.fail(reason)
        case d.Notify(text):
            run.notify(text)
        case d.SayInstead(text):
            await _say_instead(turn, event, text)
        case d.EndTurn(answer):
            event.end_turn(answer)
            page.set_bubble(answer, finished=True)
        case d.Fail(line):
            event.end_turn_with_error(line.text)
            page.warn(line)
        case d.Listen(listener):
            streaming.listen(turn, event, listener)
        case d.ReadToEnd() if turn.step.stream:
            turn.step.stream.whole.attach(event)
        case d.CloseStream():
            await streaming.close(turn, event)
        case d.Add(text, draft) if isinstance(event, ModelCall):
            event.extend(draft, text)
            history.replay_next()
        case d.Add(text):
            event.add(text)
        case d.Rewrite(text):
            event.rewrite(text)
        case d.HoldTo(schema):
            event.hold_to(schema)
        case d.AllowRepeat():
            history.allow_repeat()
        case d.ResetBreaker():
            history.reset_breaker()
        case d.Tell(line):
            page.warn(line)
        case d.Remember(key, value):
            turn.chat.save(key, value)
        case d.Record() | d.Count() | d.CountTurn() | d.Settle() | d.Incident() | d.KeepFlaw():
            # What the ledger fails to take must not change the turn.
            with contained(turn.agent.raw, "records"):
                await records.keep(turn, decision)
    return None


def _block(turn: Turn, call: ToolCall, block: d.Block) -> None:
    call.answer_with(block.result, block.shown, block)
    History(turn.agent.raw).allow_repeat()
    Page(turn.agent.raw).withdraw_bubble()
    records.blocked(turn, block.reason, block.case)


def _hand_over(turn: Turn, decision: d.HandOver) -> None:
    """Nothing is saved with the chat, so no crash leaves the user on the other preset."""
    history, pending = History(turn.agent.raw), turn.pending
    records.event(turn, decision.record)
    history.remove(pending.retry.messages if pending.retry else [])
    pending.hand_over, pending.hand_overs, pending.retry = decision, pending.hand_overs + 1, None
    history.allow_repeat()
    history.reset_breaker()
    history.replay_next()
    span = "for the rest of this turn" if pending.hand_overs > 1 else f"for up to {turn.settings.hand_over.steps} steps"
    text = f"Handed over {span}: {decision.record.note}".replace("`", "")
    Page(turn.agent.raw).tell(Line(f"Handed over to {decision.preset}"[:60], text))


async def _say_instead(turn: Turn, call: ModelCall, text: str) -> None:
    history, pending = History(turn.agent.raw), turn.pending
    history.remove(pending.retry.messages if pending.retry and turn.settings.retry_style == "fresh" else [])
    turn.step.stop, turn.step.notice, pending.stop = pending.stop, text, None
    reply = stock.answer_call(text, headline=stock.STOP_HEADLINE).to_json()
    call.answer_with(reply)
    history.replay_next()
    await Page(turn.agent.raw).show(reply)
