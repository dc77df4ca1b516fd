"""The reviewer, whose steps turn a reply into a verdict.

A chat, the test box, the diagnose tool, the command line and `judge` all use the same steps.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from . import degeneracy, runaway
from .catalog import STOCK_TOOLS, Catalog
from .degeneracy import Finding
from .loops.periodic_text import Loop
from .replies import cuts, narration, partial, proposal, reading, stream_end
from .replies.calls import fitting
from .replies.calls.shape import lacks_arguments, same_call
from .replies.masking import Masked
from .replies.prose import open_end, plain_text
from .runaway import Watch
from .verdict import MAX_BYTES, Answer, Call, Cause, Detail, Fault, Fix, Refusal, Verdict, join_surrogates
from .work import copies, stock, suspects
from .work.edits import changes, checks, line_numbers, listings
from .work.edits.listings import Listing
from .work.edits.workspace import Workspace

_WORDS_AROUND = {Fix.PROSE, Fix.TRAILING, Fix.JSON_REPAIR, Fix.UTILITY}
"""With these fixes, the reply had words beside its call. A proposed repair does not say, so it may have had."""
_PACKAGING = {Fix.FENCE, Fix.STRAY_TAG, Fix.ECHO, Fix.DIALECT, Fix.WRAPPER, Fix.DUPLICATE, Fix.COMMENT}
"""With these fixes, the call stood in something that may be the layout of a file that the model is showing."""
_VALUE_WITHOUT_KEY = re.compile(r"""(?:"\w++":\s*+"[^"\n]*+",|"tool_args":\s*+\{)\s*+"(?>[^"\\\n]|\\.)*+"\s*+[,}]""")


@dataclass(frozen=True)
class Rules:
    """The settings that bear on a verdict. Each default is that of a fresh install."""

    judge_every_reply: bool = True
    safety_net: bool = True
    use_dialects: bool = True
    use_json_repair: bool = True
    standard_mode: bool = False
    plain_text_is_answer: bool = True
    trust_text_around_call: bool = False
    learns_narration: bool = True
    check_calls: bool = True
    check_edits: bool = True
    nudge_unfinished: bool = True
    find_loops: bool = True
    looping_call_runs: bool = False
    spared_tools: tuple[str, ...] = stock.OWN_TOOLS

    @classmethod
    def of(cls, settings: Any) -> Self:
        return cls(
            judge_every_reply=settings.enabled and settings.primary_cascade_enabled,
            safety_net=settings.enabled and settings.process_tools_fallback,
            use_dialects=settings.dialects_enabled,
            use_json_repair=settings.json_repair_enabled,
            standard_mode=settings.use_standard_mode,
            plain_text_is_answer=settings.plain_text == "answer",
            trust_text_around_call=settings.text_around_call == "run",
            learns_narration=settings.learn_narration,
            check_calls=settings.check_calls_enabled,
            check_edits=settings.check_edits_enabled,
            nudge_unfinished=settings.nudge_unfinished,
            find_loops=settings.enabled and settings.degeneracy.enabled,
            looping_call_runs=settings.degeneracy.mode == "warn",
            spared_tools=(*stock.OWN_TOOLS, *settings.degeneracy.allow_tools),
        )


@dataclass(frozen=True)
class Reply:
    """A model's reply, with what the chat knows that bears on it."""

    text: str
    reasoning: str = ""
    cut_off: bool = False
    """Whether the host reported that the model hit its token limit."""
    answers: Refusal | None = None
    """The refusal of the reply before this one."""
    cuts: tuple[str, ...] = ()
    """What had been received at each cut, if the model was asked to go on."""
    listings: Sequence[Listing] = ()
    """What the editor has shown in this chat."""
    was_told_of_several: bool = False
    """Whether a reply in this chat was already refused for holding several calls.

    Asking again would not cure the habit.
    """
    earlier: Sequence[str] = ()
    """The tool results and the user's messages that the model has been shown."""
    narrates: bool = False
    """Whether the model has confirmed, in this chat, a call that it had introduced with words."""
    host_asks_again: bool = False
    """Whether the host, left alone, would ask again after plain text. Ending the turn there would be worse."""

    def repeats(self, call: Call) -> bool:
        """Tells whether the call is the one that was refused in the reply before this one."""
        return bool(self.answers and self.answers.call and same_call(self.answers.call, call))


@dataclass(frozen=True)
class BasicReviewer:
    """Reviews a reply in steps.

    A chat takes each step at its own moment: in the stream, after it, and before the tool runs.
    """

    rules: Rules = field(default_factory=Rules)
    catalog: Catalog = field(default_factory=lambda: STOCK_TOOLS)
    workspace: Workspace = field(default_factory=Workspace)

    def review(self, text: str, hosts_own: Verdict | None = None, host_asks_again: bool = False) -> Verdict:
        """Takes every step at once and returns the verdict, without asking the utility model or the user.

        `hosts_own` is what the host makes of the text alone. It stands wherever the rules leave a reply to the host.
        """
        call = text[: stream_end.ObjectEnd().find(text)]
        call = call if call and reading.strict_call(call, self.catalog) else ""
        text = stream_end.as_far_as_read(call, text) if call else text
        if self.runaway(call or text):
            return Refusal(Cause.DEGENERATE)
        reply = Reply(text, host_asks_again=host_asks_again)
        verdict = hosts_own if hosts_own and self.leaves_to_host(hosts_own) else self.read(reply)
        made = stock.answer_call(verdict.text) if isinstance(verdict, Answer) and verdict is not hosts_own else verdict
        if isinstance(made, Call) and not self.rules.looping_call_runs and self.looping_argument(made.name, made.args):
            return Refusal(Cause.DEGENERATE)
        return verdict

    def runaway(self, text: str) -> Loop | None:
        """Returns the loop that the watch on a stream would find in the whole text, if any."""
        watch = self.watch() if len(text) <= MAX_BYTES else None
        return runaway.find(text, watch) if watch else None

    def leaves_to_host(self, hosts_own: Verdict) -> bool:
        """Tells whether the settings let the host's own verdict stand.

        The safety net sees only what the host passes on to its tools, so it never sees a plain answer.
        """
        is_plain = isinstance(hosts_own, Answer) or hosts_own == Refusal(Cause.PLAIN_TEXT)
        return not self.rules.judge_every_reply and (is_plain or not self.rules.safety_net)

    def watch(self, spare_answer: bool = False) -> Watch | None:
        """Returns a new watch for loops in one stream, or None if loops are not looked for."""
        rules = self.rules
        spared = (*rules.spared_tools, stock.RESPONSE) if spare_answer else rules.spared_tools
        return Watch(spared, not rules.looping_call_runs, self.catalog) if rules.find_loops else None

    def read(self, reply: Reply) -> Verdict:
        """Reads a finished reply, checks its call, and returns the verdict.

        It can block for seconds, so keep it off the event loop.
        """
        verdict = self._read(reply)
        if self.rules.find_loops and self._loops_to_the_limit(reply, verdict):
            return Refusal(Cause.DEGENERATE)
        return self._after_cuts(reply, verdict) if reply.cuts else verdict

    def _loops_to_the_limit(self, reply: Reply, verdict: Verdict) -> bool:
        """Tells whether the reply is an answer that repeated itself until the output limit cut it off."""
        if is_cut_off(verdict):
            return runaway.ends_in_loop(partial.answer(reply.text, self.catalog) or "")
        is_plain = isinstance(verdict, Answer) or verdict == Refusal(Cause.UNFINISHED)
        return is_plain and reply.cut_off and runaway.ends_in_loop(reply.text)

    def _after_cuts(self, reply: Reply, verdict: Verdict) -> Verdict:
        """Returns the verdict on a reply that follows a cut, refusing it unless it goes on past the cut.

        Even a refused call is checked, since it might run if it were sent again.
        """
        is_joined = reply.text.startswith(reply.cuts[-1])
        if is_joined and is_cut_off(verdict):
            return verdict
        # Plain text may be a remark, or the middle of a file.
        if isinstance(verdict, Answer) or not cuts.is_proven(reply.cuts, reply.text, self.catalog):
            return Refusal(Cause.CUT_OFF, detail=Detail(Fault.NOT_CONTINUED, {}))
        if isinstance(verdict, Call) and is_joined:
            return replace(verdict, fixes=verdict.fixes | {Fix.CONTINUED})
        return verdict

    def _read(self, reply: Reply) -> Verdict:
        rules = self.rules
        verdict = reading.read(
            reply.text,
            self.catalog,
            reasoning=reply.reasoning,
            use_dialects=rules.use_dialects,
            trust_text=rules.trust_text_around_call,
        )
        if isinstance(verdict, Answer):
            return self._plain(reply, verdict)
        if isinstance(verdict, Refusal) and verdict.cause == Cause.INTENT:
            verdict = self._as_narrated(reply, verdict) or verdict
        if reply.cut_off and not _is_whole(verdict):
            return Refusal(Cause.CUT_OFF)
        if isinstance(verdict, Call):
            return self.check(reply, verdict)
        # If the model was told that none of its calls ran, and opens with the same call again, it means that call.
        was_told = reply.answers is not None and reply.answers.cause == Cause.SEVERAL
        if verdict.cause == Cause.SEVERAL and (first := verdict.call):
            if self._may_be_quoted(reply, first):
                return Refusal(Cause.INTENT, call=first)
            only_reads = stock.changes_nothing(first) and first.name != stock.RESPONSE
            if (was_told and reply.repeats(first)) or (reply.was_told_of_several and only_reads):
                return self.check(reply, replace(first, fixes=first.fixes | {Fix.FIRST_OF_SEVERAL}))
        if rules.use_json_repair and proposal.is_wanted(reply.text, verdict):
            for proposed in self.proposals(join_surrogates(reply.text)):
                if taken := self.take(reply, proposed, Fix.JSON_REPAIR):
                    return taken
        is_garbled = verdict.cause in (Cause.AMBIGUOUS, Cause.UNREADABLE)
        return Refusal(Cause.NO_KEY) if is_garbled and _VALUE_WITHOUT_KEY.search(reply.text) else verdict

    def _as_narrated(self, reply: Reply, doubt: Refusal) -> Call | None:
        """Returns the call in doubt if the model has sent it again, or is known to narrate and ends with it."""
        if not doubt.call or not self._may_be_narration(reply, doubt.call):
            return None
        is_confirmed = reply.answers == Refusal(Cause.INTENT) and reply.repeats(doubt.call)
        if not is_confirmed and not (reply.narrates and narration.ends_in_call(reply.text, self.catalog)):
            return None
        call = reading.read(reply.text, self.catalog, use_dialects=self.rules.use_dialects, trust_text=True)
        return replace(call, fixes=call.fixes | {Fix.NARRATED}) if isinstance(call, Call) else None

    def _may_be_narration(self, reply: Reply, call: Call) -> bool:
        return self.rules.learns_narration and not narration.needs_call_alone(reply.text, call, self.catalog)

    def proposals(self, text: str) -> Iterable[str]:
        """Returns proposed repairs of the text: none here, since the core uses no library.

        `review.Reviewer` overrides this to ask json_repair.
        """
        return ()

    def _plain(self, reply: Reply, answer: Answer) -> Answer | Refusal:
        """Returns plain text as the answer, or refuses it if the settings say so or it seems unfinished."""
        if not self.rules.plain_text_is_answer:
            return Refusal(Cause.PLAIN_TEXT)
        may_ask = self.rules.nudge_unfinished and reply.answers != Refusal(Cause.UNFINISHED)
        if may_ask and (fault := Fault.BROKE_OFF if reply.cut_off else plain_text.unfinished(answer.text)):
            return Refusal(Cause.UNFINISHED, detail=Detail(fault, {}))
        if may_ask and reply.host_asks_again:
            return Refusal(Cause.UNFINISHED, detail=Detail(Fault.NO_CALL, {}))
        return replace(answer, is_cut_off=reply.cut_off or open_end.in_fence(answer.text.strip()))

    def take(self, reply: Reply, proposed: str, source: Fix, masked: Masked | None = None) -> Call | Refusal | None:
        """Returns the verdict on a repair proposed by json_repair or the utility model.

        Returns None if the repair fails the fidelity check.
        """
        call = proposal.accept(join_surrogates(reply.text), proposed, source, self.catalog, masked)
        if call is None:
            return None
        verdict = self.check(reply, call)
        if not isinstance(verdict, Call) or not proposal.ends_in_open_value(reply.text, call.args):
            return verdict
        # Many servers do not report a cut, and `rm -rf /srv/app` may be the start of `rm -rf /srv/app/cache`.
        if self._answers_question(reply, call):
            return verdict
        return Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.OPEN_VALUE, {}))

    def check(self, reply: Reply, call: Call) -> Call | Refusal:
        """Checks a call that has been read: whether it is meant, fits its tool and has undamaged content.

        Returns the call, repaired where needed, or a refusal.
        """
        is_repeat = self._answers_question(reply, call)
        if self._may_not_be_meant(reply, call, is_repeat):
            return Refusal(Cause.INTENT, call=call)
        if self.rules.check_calls:
            if isinstance(fitted := fitting.fit(call, self.catalog, insists=is_repeat), Refusal):
                lacks_old_text = fitted.detail is not None and fitted.detail.values.get("argument") == "old_text"
                if lacks_old_text and (empty := listings.empty_old_text(call, reply.listings)):
                    return empty
                return fitted
            call = fitted
        if (call.name == stock.RESPONSE or not self.rules.check_calls) and lacks_arguments(call, self.catalog):
            return Refusal(Cause.NO_ARGUMENTS, call=call)
        if not self.rules.check_calls:
            return call if is_repeat else suspects.lost_path(call) or call
        call = line_numbers.mended(call, reply.listings) or call
        return call if is_repeat else self._find_damage(reply, call) or call

    def _answers_question(self, reply: Reply, call: Call) -> bool:
        """Tells whether the last refusal was only a question about this call, which sending it again settles."""
        if not reply.answers or not reply.answers.asks_once:
            return False
        if not isinstance(fitted := fitting.fit(call, self.catalog, insists=True), Call):
            return reply.repeats(call)
        # The question was about the call as it stood then, before or after each repair.
        return any(map(reply.repeats, (call, fitted, line_numbers.mended(fitted, reply.listings) or fitted)))

    def _may_not_be_meant(self, reply: Reply, call: Call, is_repeat: bool) -> bool:
        """Tells whether the call may be only quoted, or still has words around it although it had to come alone."""
        was_asked = reply.answers == Refusal(Cause.INTENT) and reply.repeats(call)
        if was_asked and Fix.PROSE in call.fixes and not self._may_be_narration(reply, call):
            return True
        # A model keeps its packaging when it answers a question, so only words can then show that it quotes.
        signs_of_quoting = _WORDS_AROUND if was_asked or is_repeat else _WORDS_AROUND | _PACKAGING
        return bool(call.fixes & signs_of_quoting) and self._may_be_quoted(reply, call)

    def _find_damage(self, reply: Reply, call: Call) -> Refusal | None:
        """Returns a question about the call if its content looks damaged, or if it might damage a file."""
        if damage := suspects.lost_path(call) or suspects.damaged_arguments(call):
            return damage
        workspace = self.workspace if self.rules.check_edits else Workspace()
        if damage := checks.missing_include(call, workspace) or listings.empty_old_text(call, reply.listings):
            return damage
        changed = list(changes.of_call(call, workspace))
        # Line numbers make every line of a file look new, so they are the likelier cause of any other finding.
        for change in changed:
            seen = listings.of_path(change.path, reply.listings)
            text, is_write = f"{change.added}\n{change.removed or ''}", change.argument == "content"
            if line_numbers.seem_copied(text, seen, is_write) and not checks.is_parsed(change, workspace):
                return line_numbers.question(call, change.tool, change.argument)
        return checks.find_damage(call, changed, workspace)

    def _may_be_quoted(self, reply: Reply, call: Call) -> bool:
        """Tells whether the call may be a copy of one in an earlier tool result or message."""
        return not self.rules.trust_text_around_call and copies.stands_in(call, reply.earlier)

    def looping_argument(self, tool: str, args: dict[str, Any]) -> Finding | None:
        return degeneracy.in_call(tool, args, self.rules.spared_tools) if self.rules.find_loops else None


def is_cut_off(verdict: Verdict) -> bool:
    """Tells whether the reply was refused only for being cut off, so that the model may yet go on with it."""
    return isinstance(verdict, Refusal) and verdict.cause == Cause.CUT_OFF and verdict.detail is None


def _is_whole(verdict: Call | Refusal) -> bool:
    """Tells whether the cut came after the call, so that the end of the call is no guess."""
    if isinstance(verdict, Call):
        return not verdict.dialect and verdict.fixes.isdisjoint((Fix.QUOTES, Fix.LAST_BRACE))
    return verdict.call is not None or verdict.cause in (Cause.SEVERAL, Cause.TOO_LARGE)
