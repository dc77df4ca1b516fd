"""The released name of `loops.looping_arguments`."""

from .calls.batches import nested_calls
from .loops.looping_arguments import COPIES, MIN_CHARACTERS, MIN_COVERAGE, MIN_LINES, Finding, in_argument, in_call

__all__ = ["COPIES", "MIN_CHARACTERS", "MIN_COVERAGE", "MIN_LINES", "Finding", "in_argument", "in_call", "nested_calls"]
