"""Faults in a model's set-up, which no retry mends."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum

SHORTEST_LIMIT = 300
"""The fewest characters that an output limit must allow.

An envelope with one line of thought and a short command is about this long.
"""
FAR_UNDER = 0.6
"""The share of the host's estimate below which a server's count of the prompt is suspect.

No tokenizer counts so few tokens where the host's counts one.
"""
_SMALLEST_WINDOW, _SLACK = 500, 4
_ENVELOPE = json.dumps({"thoughts": ["A"], "tool_name": "a", "tool_args": {"a": "b"}}, indent=4) + '"}}\n\n'
_NAMES_LIMIT = re.compile(r"max_(?:completion_|output_|new_)?tokens|num_predict")
_TOO_LONG = re.compile(r"(?i)ContextWindowExceeded|context (?:size|length|window)|prompt is too long")


class SetupFault(StrEnum):
    """A fault in a model's set-up. Its value is also the name of its prompt."""

    OUTPUT_LIMIT = "output_limit"
    STOP_SEQUENCE = "stop_sequence"
    REASONING = "reasoning"
    PROMPT_DROPPED = "prompt_dropped"
    SMALL_WINDOW = "small_window"
    LARGE_LIMIT = "large_limit"


@dataclass(frozen=True)
class Setup:
    """The settings of a preset that can cause a fault. 0 means that one is not set."""

    limit_key: str = "max_tokens"
    limit: int = 0
    stops: tuple[str, ...] = ()
    window: int = 0
    num_ctx: int = 0
    server: str = ""

    @property
    def cutting_stops(self) -> tuple[str, ...]:
        """Returns the stop sequences that occur in an ordinary call, and so would cut it off."""
        return tuple(stop for stop in self.stops if stop and stop in _ENVELOPE)

    def setting(self, fault: SetupFault) -> tuple[str, str]:
        """Returns the name and the value of the setting that bears on the fault."""
        key, value = {
            SetupFault.STOP_SEQUENCE: ("stop", json.dumps(self.cutting_stops) if self.cutting_stops else ""),
            SetupFault.PROMPT_DROPPED: ("num_ctx", self.num_ctx),
            SetupFault.SMALL_WINDOW: ("ctx_length", self.window),
        }.get(fault, (self.limit_key, self.limit))
        return key, str(value or "not set")

    def shares(self, fault: SetupFault, faulty: "Setup") -> bool:
        """Tells whether this set-up would have the same fault as the `faulty` one."""
        if fault == SetupFault.STOP_SEQUENCE:
            return bool(self.cutting_stops)
        if fault in (SetupFault.OUTPUT_LIMIT, SetupFault.REASONING) and faulty.limit:
            return 0 < self.limit <= faulty.limit
        return (self.server, self.limit, self.num_ctx) == (faulty.server, faulty.limit, faulty.num_ctx)


@dataclass(frozen=True)
class Diagnosis:
    fault: SetupFault
    level: int
    """How far the request got: characters written, or tokens of the prompt."""


def of_cut(setup: Setup, text: str, reasoning: str, is_reported: bool, spent: int = 0) -> Diagnosis | None:
    """Returns what would be to blame if this reply turns out to be unfinished. `spent` is the tokens that it cost."""
    written = len(text) + len(reasoning)
    if not is_reported and not 0 < 2 * setup.limit <= written:
        return Diagnosis(SetupFault.STOP_SEQUENCE, written) if setup.cutting_stops else None
    is_thinking = text.lstrip().startswith("<think>") and "</think>" not in text
    # A token has at least one character, so the rest went into reasoning that the server does not show.
    has_hidden_reasoning = max(spent, setup.limit) > 2 * written
    if is_thinking or (len(text) < SHORTEST_LIMIT and (len(reasoning) > len(text) or has_hidden_reasoning)):
        return Diagnosis(SetupFault.REASONING, written)
    return Diagnosis(SetupFault.OUTPUT_LIMIT, written) if written <= SHORTEST_LIMIT else None


def of_count(counted: int, estimated: int, before: tuple[int, int]) -> Diagnosis | None:
    """Returns a diagnosis if the server's count of the prompt shows that it dropped part of the prompt.

    A cached prompt is counted low too. So the count must also be the size of a window, or have stayed the same while
    the prompt grew. `before` is the count and the estimate of an earlier request.
    """
    if not _SMALLEST_WINDOW <= counted < FAR_UNDER * estimated:
        return None
    is_a_window = any(abs(counted - 2**power) <= _SLACK for power in range(10, 21))
    stays = abs(counted - before[0]) <= 1 and estimated > before[1] + 2 * _SLACK
    return Diagnosis(SetupFault.PROMPT_DROPPED, counted) if is_a_window or stays else None


def of_error(error: str, status: object, estimated: int) -> Diagnosis | None:
    """Returns a diagnosis if the provider's error says that the request did not fit its context window."""
    if status not in (400, 413) or not _TOO_LONG.search(error):
        return None
    return Diagnosis(SetupFault.LARGE_LIMIT if _NAMES_LIMIT.search(error) else SetupFault.SMALL_WINDOW, estimated)


def is_past(diagnosis: Diagnosis, written: int, counted: int, estimated: int = 0) -> bool:
    """Tells whether a request has got further than the fault allowed, which shows that the set-up has been mended.

    The request is measured by the same count that found the fault.
    """
    if diagnosis.fault in (SetupFault.SMALL_WINDOW, SetupFault.LARGE_LIMIT):
        return (estimated or counted) > diagnosis.level
    if diagnosis.fault == SetupFault.PROMPT_DROPPED:
        return counted > diagnosis.level * 1.2
    return diagnosis.fault != SetupFault.STOP_SEQUENCE and written > 2 * diagnosis.level
