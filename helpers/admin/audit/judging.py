"""The plugin's verdict on each saved reply, given what the chat would have known by then."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...core.replies import narration, partial
from ...core.replies.reply import Reply
from ...core.verdict import Answer, Call, Cause, Fix, Refusal, Verdict
from ...core.work import results
from ...core.work.journal import Author, Journal
from ...review import Reviewer
from . import bare_host
from .bare_host import Fate
from .saved_chats import SavedStep, SavedTurn


@dataclass(frozen=True)
class Judged:
    step: SavedStep
    verdict: Verdict
    """What the plugin would do."""
    fate: Fate
    """What the host would do without the plugin."""
    tool: str | None

    @property
    def call(self) -> Call | None:
        """Returns the call that the reply holds, even if the plugin would refuse it."""
        if isinstance(self.verdict, Answer):
            return None
        return self.verdict.call if isinstance(self.verdict, Refusal) else self.verdict

    @property
    def is_narrated(self) -> bool:
        """Tells whether words around the call raised a doubt, or would have if the model were not known to narrate."""
        if isinstance(self.verdict, Refusal):
            return self.verdict.cause == Cause.INTENT
        return isinstance(self.verdict, Call) and Fix.NARRATED in self.verdict.fixes


class ChatJudge:
    """Judges the steps of one chat in their order, and learns the model's habits as a live chat does."""

    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer, self._narrates = reviewer, False
        self._shown: dict[int, list[str]] = defaultdict(list)

    def step(self, turn: SavedTurn, step: SavedStep, journal: Journal, author: Author) -> list[Judged]:
        """Returns the verdict on the step's reply. As in a chat, each of a provider's own calls counts as a reply."""
        shown = self._shown[turn.agent]
        if step is turn.steps[0]:
            shown.append(turn.message)
        reply = Reply(step.sent, earlier=shown, narrates=self._narrates).with_facts_of(journal, author)
        verdicts: list[Verdict] = [self._reviewer.check(Reply(""), call) for call in step.native_calls]
        verdicts = verdicts or [self._reviewer.review(reply)]
        # The record cannot say how the model would answer the question, so it is taken to confirm its call.
        if verdicts == [Refusal(Cause.INTENT)] and narration.ends_in_call(step.sent, self._reviewer.catalog):
            self._narrates = self._reviewer.rules.learns_narration
        shown.append(step.result or "")
        return [self._judged(turn, step, each) for each in verdicts]

    def _judged(self, turn: SavedTurn, step: SavedStep, verdict: Verdict) -> Judged:
        if isinstance(verdict, Answer):
            # The host hands a subordinate's plain text to its superior. It shows the user plain text only with some
            # providers, and the log then says so.
            arrives = turn.agent > 0 or (step.was_shown and step.warning is None and step.sent == step.stored)
            return Judged(step, verdict, Fate.RUNS if arrives else Fate.DROPPED, None)
        fate = Fate.RUNS if step.native_calls else bare_host.fate(step.sent)
        if isinstance(verdict, Refusal):
            tool = verdict.call.name if verdict.call else partial.tool(step.sent, self._reviewer.catalog)
            return Judged(step, verdict, fate, tool)
        # The audit does not know which tools the chat had, but the saved result does.
        if _was_not_found(verdict, step.result or step.warning or ""):
            return Judged(step, Refusal(Cause.UNKNOWN_TOOL, call=verdict), fate, verdict.name)
        noted = frozenset(fix for fix in Fix if fix.phrase in step.repair_note)
        return Judged(step, replace(verdict, fixes=verdict.fixes or noted), fate, verdict.name)


def _was_not_found(call: Call, result: str) -> bool:
    """Tells whether the host missed this very tool. It also says "not found" of a name that it has misread."""
    return results.says_unknown_tool(result) and result.split(" ")[1].strip("'") in (call.name, call.name.split(":")[0])
