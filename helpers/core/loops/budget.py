"""What one message from the user has cost, across all the agents that work on it."""

from dataclasses import dataclass
from enum import StrEnum

NEARLY = 0.85
LAST_REQUESTS = 2
"""The requests that the model needs to wind up: one to finish the step at hand, and one to answer."""


class Measure(StrEnum):
    """What a budget limits. Its value is also the end of its setting's name, as in `max_requests`."""

    REQUESTS = "requests"
    MINUTES = "minutes"
    TOKENS = "tokens"


@dataclass
class Spending:
    started: float = 0
    requests: int = 0
    tokens: int = 0
    last_tokens: int = 0
    is_estimate: bool = False

    def begin_request(self, now: float) -> None:
        self.started = self.started if self.requests else now
        self.requests += 1

    def add_tokens(self, tokens: int, is_estimate: bool) -> None:
        self.tokens, self.is_estimate = self.tokens + tokens, self.is_estimate or is_estimate

    def amount(self, measure: Measure, now: float) -> float:
        minutes = (now - self.started) / 60 if self.requests else 0
        return {Measure.REQUESTS: self.requests, Measure.MINUTES: minutes, Measure.TOKENS: self.tokens}[measure]

    def exhausted(self, limits: dict[Measure, float], now: float) -> Measure | None:
        """Returns the first measure whose limit has been reached, if any. A limit of 0 is no limit."""
        return next((each for each, limit in limits.items() if limit and self.amount(each, now) >= limit), None)

    def nearly_exhausted(self, limits: dict[Measure, float], now: float) -> Measure | None:
        """Returns the first measure whose limit is nearly reached, if any.

        That is so if most of it is spent, or if a few requests like the recent ones would spend the rest.
        """
        pace = self.amount(Measure.MINUTES, now) / max(1, self.requests)
        per_request = {Measure.REQUESTS: 1, Measure.MINUTES: pace, Measure.TOKENS: self.last_tokens}
        for measure, limit in limits.items():
            left = limit - self.amount(measure, now)
            if limit and left <= max((1 - NEARLY) * limit, LAST_REQUESTS * per_request[measure]):
                return measure
        return None
