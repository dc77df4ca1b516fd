"""The ladder that turns a reply into a verdict, for a chat, the test box, the diagnose tool and the command line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from . import json_repair_library
from .core import degeneracy, runaway
from .core.catalog import STOCK_TOOLS, Catalog
from .core.loops.periodic_text import Loop
from .core.replies import cuts, narration, partial, proposal, reading, stream_end
from .core.replies.calls import fitting
from .core.replies.calls.shape import lacks_arguments
from .core.replies.masking import Masked
from .core.replies.prose import leftovers, open_end, plain_text
from .core.replies.reply import Reply, is_cut_off
from .core.verdict import (
    MAX_BYTES,
    Answer,
    Call,
    Cause,
    Detail,
    Fault,
    Fix,
    Refusal,
    Verdict,
    join_surrogates,
    outcome,
    reasons,
)
from .core.work import copies, stock, suspects
from .core.work.action import Action
from .core.work.edits import checks, line_numbers, listings
from .core.work.edits.workspace import Workspace
from .rules import Rules, default_rules

_WORDS_AROUND = {Fix.PROSE, Fix.TRAILING, Fix.JSON_REPAIR, Fix.UTILITY}
"""With these fixes, the reply had words beside its call. A proposed repair does not say, so it may have had."""
_PACKAGING = {Fix.FENCE, Fix.STRAY_TAG, Fix.ECHO, Fix.DIALECT, Fix.WRAPPER, Fix.DUPLICATE, Fix.COMMENT}
"""With these fixes, the call stood in something that may be the layout of a file that the model is showing."""


@dataclass(frozen=True)
class Reviewer:
    """Reviews a reply in steps. A chat takes each at its own moment: in the stream, after it, and before the tool."""

    rules: Rules = field(default_factory=default_rules)
    catalog: Catalog = field(default_factory=lambda: STOCK_TOOLS)
    workspace: Workspace = field(default_factory=Workspace)

    def review(self, sent: Reply | str, hosts_own: Verdict | None = None) -> Verdict:
        """Takes every step at once and returns the verdict, without asking the utility model or the user.

        `hosts_own` is what the host makes of the text alone. It stands wherever the rules leave a reply to the host.
        """
        reply = Reply(sent) if isinstance(sent, str) else sent
        call = reply.text[: stream_end.ObjectEnd().find(reply.text)]
        call = call if call and reading.strict_call(call, self.catalog) else ""
        reply = replace(reply, text=stream_end.as_far_as_read(call, reply.text)) if call else reply
        if self.runaway(call or reply.text):
            return Refusal(Cause.DEGENERATE)
        verdict = hosts_own if hosts_own and self.leaves_to_host(hosts_own) else self.read(reply)
        made = stock.answer_call(verdict.text) if isinstance(verdict, Answer) and verdict is not hosts_own else verdict
        if isinstance(made, Call) and not self.rules.looping_call_runs and self.looping_argument(made.name, made.args):
            return Refusal(Cause.DEGENERATE)
        return verdict

    def read(self, reply: Reply) -> Verdict:
        """Returns the verdict on a finished reply. It can block for seconds, so keep it off the event loop."""
        verdict = self._most_literal_reading(reply)
        if self.rules.find_loops and self._loops_to_the_limit(reply, verdict):
            return Refusal(Cause.DEGENERATE)
        if reply.is_filtered and is_cut_off(verdict):
            return Refusal(Cause.FILTERED)
        return cuts.verdict_after(reply, verdict, self.catalog) if reply.cuts else verdict

    def _most_literal_reading(self, reply: Reply) -> Verdict:
        rules = self.rules
        # Strict JSON, or else what our own readers find: wrappers, loose JSON and dialects.
        verdict = reading.read(
            reply.text,
            self.catalog,
            reasoning=reply.reasoning,
            use_dialects=rules.use_dialects,
            trust_text=rules.trust_text_around_call,
        )
        if isinstance(verdict, Answer):
            return self._as_plain_text(reply, verdict)
        # The model may have settled a doubt about the words around its call, or about several calls.
        if isinstance(verdict, Refusal) and verdict.cause == Cause.INTENT:
            verdict = self._as_narrated(reply, verdict)
        if reply.cut_off and not cuts.came_after(verdict):
            return Refusal(Cause.CUT_OFF)
        if isinstance(verdict, Refusal) and verdict.cause == Cause.SEVERAL:
            verdict = self._first_of_several(reply, verdict)
        if isinstance(verdict, Call):
            return self.check(reply, verdict)
        # json_repair may propose a reading. In a chat the utility model comes next, also through `take`.
        if rules.use_json_repair and proposal.is_wanted(reply.text, verdict):
            for proposed in json_repair_library.proposals(join_surrogates(reply.text), rules.standard_mode):
                if taken := self.take(reply, proposed, Fix.JSON_REPAIR):
                    return taken
        return reading.with_its_cause(reply.text, verdict)

    def take(self, reply: Reply, proposed: str, source: Fix, masked: Masked | None = None) -> Call | Refusal | None:
        """Returns the verdict on a proposed repair, or None if it has invented or dropped anything."""
        call = proposal.accept(join_surrogates(reply.text), proposed, source, self.catalog, masked)
        if call is None:
            return None
        # Many servers do not report a cut, and `rm -rf /srv/app` may be the start of `rm -rf /srv/app/cache`.
        may_be_cut = Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.OPEN_VALUE, {}))
        return self.check(reply, call, [may_be_cut] if proposal.ends_in_open_value(reply.text, call.args) else [])

    def check(self, reply: Reply, sent: Call, doubts: Sequence[Refusal] = ()) -> Call | Refusal:
        """Checks a call that has been read: is it meant, does it fit its tool, and would it damage a file?

        Returns the call, repaired where needed, or a refusal. All doubts go into one question.
        """
        fitted, misfits = self._fit(reply, sent)
        is_resent = bool(reply.answers and reply.answers.asks_once) and any(
            map(reply.repeats, [sent, fitted] if isinstance(fitted, Call) else [sent])
        )
        if self._may_not_be_meant(reply, sent, is_resent):
            return Refusal(Cause.INTENT, call=sent)
        if isinstance(fitted, Refusal):
            return fitted
        if isinstance(answer := stock.answer_of(fitted), str) and self.rules.check_calls:
            if self._may_ask_about_text(reply) and (fault := plain_text.is_surely_no_answer(answer)):
                return Refusal(Cause.UNFINISHED, call=fitted, detail=Detail(fault, {}))
            if (bare := leftovers.unwrapped(answer, reply.earlier)) != answer:
                fitted = replace(fitted, args={"text": bare}, fixes=fitted.fixes | {Fix.STRAY_TAG})
        found = [*misfits, *suspects.lost_paths(fitted)]
        if self.rules.check_calls:
            found += suspects.damaged_arguments(fitted)
        if self.rules.check_calls or self.rules.check_edits:
            if unwritable := checks.find_half_character(fitted):
                return unwritable
            found += self._check_edits(reply, fitted)
        return _question(reply, [*found, *doubts], is_resent) or fitted

    def _fit(self, reply: Reply, call: Call) -> tuple[Call | Refusal, Sequence[Refusal]]:
        """Returns the call as it would run, or why it surely cannot, and what else may not fit its tool."""
        verdict = fitting.fit(call, self.catalog) if self.rules.check_calls else call
        misfits = verdict.all if isinstance(verdict, Refusal) and verdict.asks_once else ()
        verdict = fitting.fit(call, self.catalog, insists=True) if misfits else verdict
        if isinstance(verdict, Refusal):
            lacks_old_text = verdict.detail is not None and verdict.detail.values.get("argument") == "old_text"
            return (listings.empty_old_text(call, reply.listings) if lacks_old_text else None) or verdict, ()
        if (verdict.name == stock.RESPONSE or not self.rules.check_calls) and lacks_arguments(verdict, self.catalog):
            return Refusal(Cause.NO_ARGUMENTS, call=verdict), ()
        return (line_numbers.mended(verdict, reply.listings) if self.rules.check_calls else None) or verdict, misfits

    def _check_edits(self, reply: Reply, call: Call) -> list[Refusal]:
        """Checks each edit against its file. With that switched off, only its own text is looked at."""
        workspace = self.workspace if self.rules.check_edits else Workspace()
        return list(checks.find_damage(call, workspace, reply.listings, reply.cut_writes))

    def _as_plain_text(self, reply: Reply, answer: Answer) -> Answer | Refusal:
        """Returns plain text as the answer, or refuses it if the settings say so or it seems unfinished."""
        if not self.rules.plain_text_is_answer:
            return Refusal(Cause.PLAIN_TEXT)
        answer, may_ask = Answer(leftovers.unwrapped(answer.text, reply.earlier)), self._may_ask_about_text(reply)
        if may_ask and (leftovers.is_debris(reply.text) or leftovers.is_debris(answer.text)):
            return Refusal(Cause.UNFINISHED, detail=Detail(Fault.DEBRIS, {}))
        if may_ask and (fault := Fault.BROKE_OFF if reply.cut_off else plain_text.unfinished(answer.text)):
            return Refusal(Cause.UNFINISHED, detail=Detail(fault, {}))
        if may_ask and reply.host_asks_again:
            return Refusal(Cause.UNFINISHED, detail=Detail(Fault.NO_CALL, {}))
        return replace(answer, is_cut_off=reply.cut_off or open_end.in_fence(answer.text.strip()))

    def _may_ask_about_text(self, reply: Reply) -> bool:
        return self.rules.nudge_unfinished and reply.answers != Refusal(Cause.UNFINISHED) and not reply.is_filtered

    def _as_narrated(self, reply: Reply, doubt: Refusal) -> Call | Refusal:
        """Returns the call in doubt if the model has sent it again, or is known to narrate and has run the like."""
        if not doubt.call or not self._may_be_narration(reply, doubt.call):
            return doubt
        is_confirmed = reply.answers == Refusal(Cause.INTENT) and reply.repeats(doubt.call)
        is_habit = reply.narrates and narration.ends_in_call(reply.text, self.catalog)
        if not is_confirmed and not (is_habit and narration.is_vouched_for(doubt.call, self.catalog, reply.has_run)):
            return doubt
        call = reading.read(reply.text, self.catalog, use_dialects=self.rules.use_dialects, trust_text=True)
        return replace(call, fixes=call.fixes | {Fix.NARRATED}) if isinstance(call, Call) else doubt

    def _first_of_several(self, reply: Reply, several: Refusal) -> Call | Refusal:
        """Returns the first call if the model was told that none ran and opens with it again, or if it only reads."""
        if not (first := several.call):
            return several
        if self._may_be_quoted(reply, first):
            return Refusal(Cause.INTENT, call=first)
        was_told = reply.answers is not None and reply.answers.cause == Cause.SEVERAL
        is_harmless = Action(first).cannot_change and first.name != stock.RESPONSE
        if (was_told and reply.repeats(first)) or (reply.was_told_of_several and is_harmless):
            return replace(first, fixes=first.fixes | {Fix.FIRST_OF_SEVERAL})
        return several

    def _may_be_narration(self, reply: Reply, call: Call) -> bool:
        return self.rules.learns_narration and not narration.needs_call_alone(reply.text, call, self.catalog)

    def _may_not_be_meant(self, reply: Reply, call: Call, is_resent: bool) -> bool:
        """Tells whether the call may be only quoted, or still has words around it although it had to come alone."""
        was_asked = reply.answers == Refusal(Cause.INTENT) and reply.repeats(call)
        if was_asked and Fix.PROSE in call.fixes and not self._may_be_narration(reply, call):
            return True
        # A model keeps its packaging when it answers a question, so only words can then show that it quotes.
        signs_of_quoting = _WORDS_AROUND if was_asked or is_resent else _WORDS_AROUND | _PACKAGING
        return bool(call.fixes & signs_of_quoting) and self._may_be_quoted(reply, call)

    def _may_be_quoted(self, reply: Reply, call: Call) -> bool:
        """Tells whether the call may be a copy of one in an earlier tool result or message."""
        return not self.rules.trust_text_around_call and copies.stands_in(call, reply.earlier)

    def _loops_to_the_limit(self, reply: Reply, verdict: Verdict) -> bool:
        """Tells whether the reply is an answer that repeated itself until the output limit cut it off."""
        if is_cut_off(verdict):
            return runaway.ends_in_loop(partial.answer(reply.text, self.catalog) or "")
        is_plain = isinstance(verdict, Answer) or verdict == Refusal(Cause.UNFINISHED)
        return is_plain and reply.cut_off and runaway.ends_in_loop(reply.text)

    def watch(self, spare_answers: bool = False) -> runaway.Watch | None:
        """Returns a new watch for loops in one stream, or None if loops are not looked for."""
        rules = self.rules
        watch = runaway.Watch(rules.spared_tools, not rules.looping_call_runs, self.catalog, spare_answers)
        return watch if rules.find_loops else None

    def runaway(self, text: str, spare_answers: bool = False) -> Loop | None:
        """Returns the loop that the watch on a stream would find in the whole text, if any."""
        watch = self.watch(spare_answers) if len(text) <= MAX_BYTES else None
        return runaway.find(text, watch) if watch else None

    def looping_argument(self, tool: str, args: dict[str, Any]) -> degeneracy.Finding | None:
        return degeneracy.in_call(tool, args, self.rules.spared_tools) if self.rules.find_loops else None

    def leaves_to_host(self, hosts_own: Verdict) -> bool:
        """Tells whether the settings let the host's own verdict stand.

        The safety net sees only what the host passes on to its tools, so it never sees a plain answer.
        """
        is_plain = isinstance(hosts_own, Answer) or hosts_own == Refusal(Cause.PLAIN_TEXT)
        return not self.rules.judge_every_reply and (is_plain or not self.rules.safety_net)


def _question(reply: Reply, doubts: list[Refusal], is_resent: bool) -> Refusal | None:
    """Returns one question that names every doubt, unless the model has been asked about all of them already."""
    asked = reply.answers.all if reply.answers and reply.answers.asks_once else ()
    named, faults = {*reply.named, *(each.fact for each in asked)}, {each.fault for each in asked if is_resent}
    if all(each.fact in named or each.fault in faults for each in doubts):
        return None
    first, *more = {each.fact: replace(each, more=()) for each in doubts}.values()
    return replace(first, more=tuple(more))


def review(
    text: str,
    catalog: Catalog = STOCK_TOOLS,
    *,
    use_dialects: bool = True,
    use_json_repair: bool = True,
    standard_mode: bool = False,
) -> Verdict:
    """Returns the verdict that a chat with otherwise default settings would give on the text."""
    rules = default_rules(use_dialects=use_dialects, use_json_repair=use_json_repair, standard_mode=standard_mode)
    return Reviewer(rules, catalog).review(text)


def report(verdict: Verdict) -> dict[str, Any]:
    """Returns the verdict as JSON values, for routes, case files and the command line."""
    call = verdict if isinstance(verdict, Call) else None
    if call:
        kind = "call"
    elif isinstance(verdict, Answer):
        kind = "answer"
    else:
        kind = "refusal"
    return {
        "verdict": kind,
        "outcome": outcome(verdict),
        "fixes": [str(fix) for fix in reasons(call)] if call else [],
        "cause": str(verdict.cause) if isinstance(verdict, Refusal) else None,
        "reason": explain(verdict),
        "dialect": (call.dialect or None) if call else None,
        "call": {**call.notes, "tool_name": call.name, "tool_args": call.args} if call else None,
        "answer": verdict.text if isinstance(verdict, Answer) else None,
    }


def explain(verdict: Verdict, label: Callable[[str], str] = str) -> str:
    """Returns a verdict's fixes or its cause in words. `label` is applied to the names that the model chose."""
    dialect = f" ({verdict.dialect})" if isinstance(verdict, Call) and verdict.dialect else ""
    if isinstance(verdict, Refusal) and verdict.detail:
        details = (each.detail for each in verdict.all if each.detail)
        return "; ".join(each.fault.phrase.format_map(each.labelled(label)) for each in details)
    return ", ".join(reason.phrase + (dialect if reason == Fix.DIALECT else "") for reason in reasons(verdict))
