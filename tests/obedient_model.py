"""A scripted model that works through a list of terminal commands, and follows whatever advice a result gives."""

import json
import os
import re
import time
from dataclasses import dataclass, field

from replies import answer, call

MAX_REQUESTS = 25
_SWALLOWED = re.compile(r"Terminal session \d+ might be still running")
_TIMED_OUT = re.compile(r"Returning control to agent|the job is still running")
_NOTES = re.compile(r"\[(?:SYSTEM|Misformat Guard):.*", re.S)
_FAILED = re.compile(r"\[Exit status|exit status [1-9]|(?i:error|failed|not found)")


@dataclass
class Step:
    code: str
    answers: dict = field(default_factory=dict)
    """The keys to type for each question that the model sees."""
    stays: bool = False
    """It is a server, so the model does not wait for its end."""
    hasty: bool = False
    """The model sends the next command without waiting."""
    corrected: str = ""
    """The command as the model writes it on a second try."""
    remedy: str = ""
    """What the model runs if it sees that the command has failed."""


def last_result(body):
    """Returns the latest tool result in a request."""
    text = str(body["messages"][-1]["content"])
    starts = [found.start() for found in re.finditer(r'^\{"tool_name"', text, re.M)]
    return json.JSONDecoder().raw_decode(text, starts[-1])[0]["tool_result"] if starts else text


def ready_call(result):
    """Returns the call that a result offers, or None."""
    start = result.rfind('{"tool_name"')
    return json.JSONDecoder().raw_decode(result, start)[0] if start >= 0 else None


class Model:
    def __init__(self, steps):
        self.requests, self._times = 0, []
        self._session, self._server_runs, self._answers = 0, False, {}
        self._folder, self._is_lost = "", False
        self._work = self._all(steps)

    def __call__(self, number, body):
        self.requests += 1
        self._times.append(time.monotonic())
        if self.requests == 1:
            return next(self._work)
        try:
            return self._work.send(last_result(body)) if self.requests < MAX_REQUESTS else answer("I give up.")
        except StopIteration:
            return answer("Done.")

    @property
    def seconds(self):
        """The time that all steps after the first have taken."""
        return self._times[-1] - self._times[1]

    def _call(self, tool="code_execution_tool", **args):
        # The host does not run a reply that equals the last one.
        return call(tool, f"Step {self.requests}.", session=self._session, **args)

    def _all(self, steps):
        for step in steps:
            self._answers |= step.answers
            result = yield from self._get_it_sent(step)
            self._server_runs |= step.stays
            self._folder = os.path.join(self._folder, *re.findall(r"\bcd ([^\s;]+)", step.code))
            if step.stays and (free := re.search(r"use session (\d+)", result)):
                self._session, self._server_runs = int(free[1]), False
            if not step.stays and not step.hasty:
                result = yield from self._see_it_end(result)
            if step.corrected and result is None:
                yield from self._all([Step(step.corrected)])
            elif step.remedy and _FAILED.search(result or ""):
                yield from self._all([Step(step.remedy), Step(step.code)])

    def _get_it_sent(self, step):
        code = step.code
        while True:
            # It knows that a new shell starts elsewhere, unless it was told otherwise.
            way_back, self._is_lost = f"cd {self._folder}; " if self._is_lost else "", False
            result = yield self._call(runtime="terminal", code=way_back + code)
            offered = ready_call(result)
            if "bash cannot read" in result:
                code = step.corrected
            elif "did NOT run" not in result and not _SWALLOWED.search(result):
                return result
            elif self._server_runs:
                self._is_lost = not offered
                self._session, self._server_runs = (
                    offered["tool_args"]["session"] if offered else self._session + 1,
                    False,
                )
            elif "may rest on that job" not in result:
                yield from self._see_it_end(result, must_wait=True)

    def _see_it_end(self, result, must_wait=False):
        """Answers questions and waits. If a whole wait brings nothing, it resets the session and returns None."""
        seen = result
        while True:
            if question := next((each for each in self._answers if each in result), None):
                result = yield self._call("input", keyboard=self._answers.pop(question))
            elif must_wait or _TIMED_OUT.search(result):
                result = yield self._call(runtime="output")
                if _TIMED_OUT.search(result) and _NOTES.sub("", result).strip() in seen:
                    self._is_lost = True
                    yield self._call(runtime="reset")
                    return None
            else:
                return seen
            seen, must_wait = seen + result, False
