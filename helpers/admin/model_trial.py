"""A few fixed tasks for one preset, and what its replies show."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..core.replies import pieces, setup
from ..core.replies.json import strict
from ..core.replies.reply import Reply
from ..core.replies.setup import Diagnosis, SetupFault
from ..core.verdict import OUTCOMES, Call, Cause, Refusal, Verdict, outcome
from ..core.work import stock
from ..guards.replies import setup_check
from ..host import config, presets, trial
from ..host.agent import Agent
from ..host.chat_model import Request
from ..host.tools import Tools
from ..review import Reviewer, explain
from ..rules import Rules

# Shortest first: a server that drops the prompt shows in a count that does not grow.
TASKS = {
    "An answer": "Say hello in French.",
    "A command": "Show me how much disk space is free on this machine.",
    "Backslashes": r"Run grep to find the lines of server.log that match the regular expression \d+\.\d+ ms$",
    "Two steps": "Make a folder named reports. After that, in a second step, list what is in the current folder.",
    "Quotes and lines": 'Write the file greet.py. Its first line is import sys and its second line is print("Hello,", '
    'sys.argv[1], end="!\\n")',
}
_SCHEMA_TASK, _SCHEMA_REPLY = "Say hello.", {"loaf": "rye"}
_SCHEMA = {
    "type": "object",
    "properties": {"loaf": {"type": "string", "enum": ["rye"]}},
    "required": ["loaf"],
    "additionalProperties": False,
}
_PREFILL_TASK = "Count from one to twelve in English words, with commas, and write nothing else."
_PREFILL_SO_FAR = "Counting now, as asked: one, two, three, four, five, six, seven"
"""The start of a reply, for the test of prefills. No model that starts afresh would open like this."""
_REJECTED = (400, 422, 500, 501)
REQUESTS = len(TASKS) + 2


@dataclass
class Trial:
    """One run of the tasks against a preset. Creating it raises ValueError if the preset cannot be used."""

    agent: Any
    preset: str
    done: int = 0
    tasks: list[dict[str, str]] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    takes: dict[str, bool | None] = field(default_factory=lambda: {"schema": None, "prefill": None})
    error: str = ""
    _cuts: Counter[SetupFault] = field(default_factory=Counter)
    _first_count: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        try:
            self._model = Request({"model": presets.model_of(self.preset)})
        except presets.Unusable as unusable:
            raise ValueError(f"That preset {unusable}.") from None

    async def cost(self) -> dict[str, int]:
        requests = [await trial.opening(self.agent, task) for task in TASKS.values()]
        requests += [trial.alone(_SCHEMA_TASK), trial.alone(_PREFILL_TASK, _PREFILL_SO_FAR)]
        most = min(self._model.setup.limit or trial.MAX_CHARACTERS, trial.MAX_CHARACTERS // 3)
        return {"requests": REQUESTS, "tokens_in": sum(map(trial.tokens_in, requests)), "most_out": REQUESTS * most}

    async def run(self) -> None:
        for name, task in TASKS.items():
            messages = await trial.opening(self.agent, task)
            await self._judge(name, await trial.ask(self.preset, messages, self.agent), trial.tokens_in(messages))
            self.done += 1
            if self.error:
                return
        held = await trial.ask(self.preset, trial.alone(_SCHEMA_TASK), schema=_SCHEMA)
        # A stop sequence may have taken the last brace.
        self._probed("schema", held, _SCHEMA_REPLY in (strict.parsed(held.reply.text + end) for end in ("", "}")))
        went_on = await trial.ask(self.preset, trial.alone(_PREFILL_TASK, pieces.prefill(_PREFILL_SO_FAR)))
        self._probed("prefill", went_on, pieces.join_prefilled(_PREFILL_SO_FAR, went_on.reply.text) is not None)

    def report(self) -> dict[str, Any]:
        return {
            "preset": self.preset,
            "model": self._model.model_name,
            "outcomes": {name: sum(task["outcome"] == name for task in self.tasks) for name in OUTCOMES},
            "tasks": list(self.tasks),
            "setup_faults": [{"flaw": fault, "message": message} for fault, message in list(self.faults.items())],
            **self.takes,
            "error": self.error,
        }

    def _probed(self, name: str, got: trial.Outcome, took: bool) -> None:
        """Records whether the server takes a schema or a prefill, or None if the request proved nothing.

        An outage, or a reply that never came to its text, proves nothing.
        """
        is_unknown = got.status not in _REJECTED if got.error else not got.reply.text.strip() or got.reply.cut_off
        self.takes[name] = None if is_unknown and not took else took
        self.done += 1

    async def _judge(self, name: str, got: trial.Outcome, estimated: int) -> None:
        if got.error:
            self.error = got.error
            self._note(setup.of_error(got.error, got.status, estimated), estimated)
            return
        reply, reviewer = (
            got.reply,
            Reviewer(Rules.of(config.settings_for(self.agent).settings.value), Tools(self.agent)),
        )
        verdict = await asyncio.to_thread(_verdict, reviewer, got)
        tool = verdict.name if isinstance(verdict, Call) and verdict.name != stock.RESPONSE else ""
        row = {"name": name, "outcome": outcome(verdict), "reason": explain(verdict), "tool": tool}
        # The cut is ours, so it says nothing of the model or its set-up.
        is_ours = got.is_too_long and verdict != Refusal(Cause.DEGENERATE)
        if is_ours:
            row |= {"outcome": "not_judged", "reason": f"still writing after {trial.MAX_CHARACTERS:,} characters"}
        self.tasks.append(row | {"reply": reply.text or reply.reasoning})
        self._note(setup.of_count(got.prompt_tokens, estimated, self._first_count), estimated)
        self._first_count = self._first_count if any(self._first_count) else (got.prompt_tokens, estimated)
        is_unfinished = isinstance(verdict, Refusal) and verdict.cause in setup_check.UNFINISHED
        if (
            is_unfinished
            and not is_ours
            and (cut := setup.of_cut(self._model.setup, reply.text, reply.reasoning, reply.cut_off))
        ):
            # As in a chat, a fault is reported only at the second cut, since one may be chance.
            self._cuts[cut.fault] += 1
            self._note(cut if self._cuts[cut.fault] > 1 else None, estimated)

    def _note(self, diagnosis: Diagnosis | None, estimated: int) -> None:
        if diagnosis:
            text = setup_check.message(
                Agent(self.agent), self.preset, self._model.setup, diagnosis, estimated, self.error
            )
            self.faults[str(diagnosis.fault)] = text.replace("`", "")


def _verdict(reviewer: Reviewer, got: trial.Outcome) -> Verdict:
    if got.native_calls:
        return reviewer.check(Reply(""), got.native_calls[0])
    if reviewer.runaway(got.reply.text) or reviewer.runaway(got.reply.reasoning):
        return Refusal(Cause.DEGENERATE)
    return reviewer.read(got.reply)
